// "Learn": its progress, and then its scores.

import { call } from "./api.js";
import { byId, counted, fill, html, whenChanged } from "./dom.js";
import { state, watch } from "./state.js";

const panel = byId("learning");
const SCORES = { upos: "Tags", uas: "Heads", las: "Heads and relations" };

const closer = () => html("button", { click: () => (panel.hidden = true) }, "Close");

function failure(text) {
  fill(panel, html("p", { class: "error gap" }, text), closer());
  panel.hidden = false;
}

function scores({ before, after, sentences, words }) {
  const row = ([key, name]) =>
    html(
      "tr",
      {},
      html("th", {}, name),
      [before, after].map((one) => html("td", {}, `${one[key].toFixed(1)}%`)),
    );
  const title = `Right in ${counted(sentences, "held-out sentence")} (${counted(words, "word")})`;
  const heading = html(
    "tr",
    {},
    [title, "before", "after"].map((text) => html("th", {}, text)),
  );
  return html("table", {}, heading, Object.entries(SCORES).map(row));
}

function result({ sentences, folder, heldOut }) {
  const said = html(
    "div",
    { class: "gap" },
    html("p", {}, html("b", {}, `The parser has learned from ${counted(sentences, "sentence")}.`)),
    html("p", {}, "It has guessed the unchecked ones anew, and is saved in ", html("code", {}, folder), "."),
    html("p", {}, "To go on with it another day, start the editor with ", html("code", {}, `--model ${folder}`), "."),
  );
  return [
    said,
    heldOut ? scores(heldOut) : html("p", { class: "quiet" }, "A held-out score needs ten sentences."),
    closer(),
  ];
}

const draw = whenChanged((learning) => {
  panel.hidden = !learning || learning.state === "stopped";
  byId("learn").disabled = learning?.state === "running";
  if (learning?.state === "failed") failure(`Learning failed, and the parser is as it was. ${learning.error}`);
  if (learning?.state === "done") fill(panel, result(learning));
  if (learning?.state !== "running") return;
  const text = `Learning from ${counted(learning.sentences, "sentence")}. You can go on editing.`;
  const stop = html("button", { click: () => call("stop_learning").catch((error) => failure(error.message)) }, "Stop");
  const bar = html("progress", { "aria-label": "Progress of this stage" });
  fill(panel, html("p", {}, text), bar, html("span", { id: "stage", class: "quiet gap" }), stop);
});

watch(["status"], () => {
  const { stage, share, ...learning } = state.status.learning ?? {};
  draw(state.status.learning && learning);
  if (!byId("stage")) return;
  if (byId("stage").textContent !== stage) byId("stage").textContent = stage;
  const bar = panel.querySelector("progress");
  if (share === null) bar.removeAttribute("value");
  else bar.value = share;
});
byId("learn").addEventListener("click", () => call("learn").catch((error) => failure(error.message)));
