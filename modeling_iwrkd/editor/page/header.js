// The file's name, whether all is saved, the counter, the two views, and what must not be overlooked.

import { call } from "./api.js";
import { byId, counted, fill, html, whenChanged } from "./dom.js";
import { state, update, watch } from "./state.js";

const OFFLINE = "The editor has stopped. All that you see here is saved. To go on, run iwrkd edit again.";

const drawAlerts = whenChanged(({ faults, notices }) => {
  const notice = (text) =>
    html(
      "p",
      {},
      html("span", { class: "gap" }, text),
      html("button", { click: () => call("dismiss", { text }) }, "OK"),
    );
  fill(
    byId("alerts"),
    faults.map((text) => text && html("p", {}, text)),
    notices.map(notice),
  );
});

watch(["status", "isOffline"], () => {
  drawAlerts({ faults: [state.isOffline && OFFLINE, state.status?.fault], notices: state.status?.notices ?? [] });
});

watch(["status"], () => {
  const { file, model, checkedWords, checkedSentences } = state.status;
  document.title = `${file} – iwrkd`;
  byId("file").textContent = file;
  byId("counter").textContent = `${counted(checkedWords, "word")} checked`;
  byId("counter").title = `In ${counted(checkedSentences, "sentence")}`;
  byId("model").textContent = `Guesses by ${model}`;
});

watch(["pending"], () => {
  document.body.dataset.pending = state.pending;
  byId("saved").textContent = state.pending ? "Working…" : state.isOffline || state.note?.isError ? "" : "Saved";
});

for (const view of ["trees", "words"]) {
  byId(`show-${view}`).addEventListener("click", () => update({ view }));
  watch(["view"], () => {
    byId(view).hidden = state.view !== view;
    byId(`show-${view}`).setAttribute("aria-pressed", state.view === view);
  });
}

addEventListener("beforeunload", (event) => state.pending && event.preventDefault());
