// What stands around the tree: the text, its translations, the hint, and the rules that the tree breaks.

import { byId, classes, fill, html, isolated } from "./dom.js";
import { allowPicking } from "./picking.js";
import { state, update, watch, wordAt } from "./state.js";

export const STATES = { guessed: "Not checked", started: "Started", given: "From the file", checked: "Checked" };

function drawSentence() {
  const { sentence } = state;
  byId("sentence").hidden = !sentence;
  if (!sentence) return;
  fill(byId("state"), html("span", { class: `state ${sentence.state}` }), STATES[sentence.state]);
  const translation = ([language, text]) =>
    html("p", {}, html("bdi", {}, text), language && html("small", { class: "quiet" }, ` ${language}`));
  fill(byId("translations"), sentence.translations.map(translation));

  const breach = (word, number, text) => {
    const link = html("button", { dir: "auto", click: () => update({ cursor: number, picked: null }) }, word.form);
    return html("li", {}, html("b", { class: "flag", "aria-hidden": "true" }, "!"), link, text);
  };
  fill(
    byId("breaches"),
    sentence.problems.map((text) => html("li", {}, text)),
    sentence.words.map((word, place) => word.breaches.map((text) => breach(word, place + 1, text))),
  );

  // In a long sentence, this is where a word and a far head are both in sight.
  const written = (word, place) => [html("span", { "data-pick": place + 1 }, word.form), word.hasSpace && " "];
  byId("running").dir = sentence.isRightToLeft ? "rtl" : "ltr";
  fill(byId("running"), sentence.words.map(written));
}

function drawMarks() {
  if (!state.sentence) return;
  const head = state.picked ? null : wordAt(state.cursor).head;
  [...byId("running").children].forEach((span, place) => {
    const is = (number) => number === place + 1;
    span.className = classes(is(state.cursor) && "current", is(state.picked) && "picked", is(head) && "head");
  });
}

function drawHint() {
  if (!state.sentence) return;
  const { note, picked } = state;
  const text = picked
    ? `Now pick the head of “${isolated(wordAt(picked).form)}”. Esc cancels.`
    : (note?.text ?? "Pick a word, and then its head.");
  byId("hint").className = picked ? "asking" : note?.isError ? "error" : note ? "" : "quiet";
  byId("hint").textContent = text;
}

function drawPlace() {
  const { sentence, status } = state;
  const choosing = status?.isChoosing && "Choosing the sentences that the parser can learn most from…";
  const none = status?.total === 0 && "There are no sentences. To take some from a text, start the editor with --text.";
  byId("empty").hidden = Boolean(sentence);
  byId("empty").textContent = choosing || none || state.note?.text || "";
  if (!sentence) return;
  const [number, total] = [sentence.place + 1, status.total].map((one) => one.toLocaleString("en"));
  const hasOwnName = sentence.id && sentence.id !== String(sentence.place + 1);
  fill(byId("place"), `${number} of ${total}`, hasOwnName && html("bdi", { class: "quiet" }, `id ${sentence.id}`));
}

watch(["sentence"], drawSentence);
watch(["sentence", "cursor", "picked"], drawMarks);
watch(["sentence", "note", "picked"], drawHint);
watch(["sentence", "status", "note"], drawPlace);
allowPicking(byId("running"));
