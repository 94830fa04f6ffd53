// The list of sentences. The server searches, and sends only a stretch of a long list.

import { addSentences, open } from "./actions.js";
import { call } from "./api.js";
import { byId, counted, fill, html, whenChanged } from "./dom.js";
import { STATES } from "./sentence.js";
import { state, watch } from "./state.js";
import { focusTree } from "./tree.js";

const [list, search, filter] = ["list", "search", "filter"].map(byId);
let latest = 0;

function row({ key, place, text, state: kind }) {
  const attributes = { "data-place": place, click: () => open({ key, place }).then(focusTree) };
  return html(
    "li",
    {},
    html(
      "button",
      attributes,
      html("span", { class: `state ${kind}`, role: "img", "aria-label": STATES[kind], title: STATES[kind] }),
      html("span", { class: "quiet" }, String(place + 1)),
      html("span", { class: "text", dir: "auto" }, text),
    ),
  );
}

const draw = whenChanged(({ rows, before, after }) => {
  const hadFocus = list.contains(document.activeElement);
  const further = (count, word, around) =>
    count > 0 &&
    html(
      "li",
      {},
      html("button", { class: "further", click: () => load(around) }, `${counted(count, "sentence")} ${word}`),
    );
  fill(
    list,
    further(before, "before", rows[0]?.place),
    rows.map(row),
    further(after, "after", rows.at(-1)?.place),
    !rows.length && state.status.total && html("li", { class: "quiet" }, "No sentence matches."),
  );
  if (hadFocus) list.querySelector("button")?.focus({ preventScroll: true });
});

async function load(around = state.sentence?.place ?? 0) {
  const number = ++latest;
  const answer = await call("list", { query: search.value, state: filter.value, around }).catch(() => null);
  if (!answer || number !== latest) return;
  draw(answer.list);
  const buttons = [...list.querySelectorAll("[data-place]")];
  const shown = buttons.find((button) => Number(button.dataset.place) === around) ?? buttons[0];
  for (const button of buttons) {
    button.setAttribute("aria-current", Number(button.dataset.place) === state.sentence?.place);
    button.tabIndex = button === shown ? 0 : -1; // the list is one stop for Tab, and arrows move within it
  }
  shown?.scrollIntoView({ block: "nearest" });
}

function moveFocus(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.target === filter) return;
  event.preventDefault();
  const stops = [search, ...list.querySelectorAll("button")];
  stops[stops.indexOf(event.target) + by]?.focus();
}

const loadIfChanged = whenChanged(() => load());
watch(["status", "sentence"], () => state.status && loadIfChanged([state.status.revision, state.sentence?.place]));
watch(["status"], () => {
  const { hasText, isChoosing } = state.status;
  Object.assign(byId("more"), { hidden: !hasText, disabled: isChoosing });
  byId("more").textContent = isChoosing ? "Choosing sentences…" : "More from the text";
});
search.addEventListener("input", () => load());
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") load().then(() => list.querySelector("[data-place]")?.click());
  if (event.key === "Escape") focusTree();
});
filter.addEventListener("change", () => load());
list.parentElement.addEventListener("keydown", moveFocus);
byId("more").addEventListener("click", addSentences);
