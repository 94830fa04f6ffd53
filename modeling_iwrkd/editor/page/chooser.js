// The small dialog in which a cell is typed, or chosen from a list that filters as one types.

import { byId, fill, html } from "./dom.js";

const dialog = byId("chooser");
const input = byId("chooser-input");
const list = byId("options");
const extra = byId("chooser-extra");

let asked = null; // the question that is open
let shown = [];
let active = 0;

/** Options whose name starts with what was typed come first, then those that have it in their name or meaning. */
function matching(options, typed) {
  const tests = [
    (name) => name === typed,
    (name) => name.startsWith(typed),
    (name) => name.includes(typed),
    (_, meaning) => meaning.includes(typed),
  ];
  const passing = (test) => options.filter((one) => test(one.name.toLowerCase(), one.meaning.toLowerCase()));
  return [...new Set(tests.flatMap(passing))];
}

function drawOptions() {
  const typed = input.value.trim().toLowerCase();
  shown = matching(asked.options, typed);
  const invented = asked.invent?.(typed);
  if (invented && !shown.some((option) => option.name === invented.name)) shown.push(invented);
  const row = (option, place) =>
    html(
      "li",
      { id: `option-${place}`, role: "option", click: () => finish(option.name) },
      html("b", {}, option.name),
      html("span", {}, option.meaning),
      option.chance >= 0.005 && html("small", {}, `${Math.round(100 * option.chance)}%`),
    );
  fill(list, shown.map(row));
  byId("chooser-help").textContent = shown.length ? (asked.help ?? "") : "Nothing matches.";
  activate(0);
}

function activate(place) {
  active = (place + shown.length) % shown.length;
  [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === active));
  input.setAttribute("aria-activedescendant", shown.length ? `option-${active}` : "");
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

function finish(value) {
  const { check, then } = asked;
  const fault = check?.(value);
  input.setCustomValidity(fault ?? "");
  if (!input.reportValidity()) return;
  dialog.close();
  then(value, extra.control.checked);
}

/** Below `anchor`, with a list that is as short as it must be to leave the sentence in sight. */
function placeBy(anchor) {
  const box = anchor.getBoundingClientRect();
  const room = innerHeight - box.bottom - 14 - (dialog.offsetHeight - list.offsetHeight);
  list.style.maxHeight = `${Math.max(118, Math.min(room, 290))}px`;
  const own = dialog.getBoundingClientRect();
  const within = (wanted, most) => `${Math.max(8, Math.min(wanted, most - 8))}px`;
  dialog.style.left = within(box.left + box.width / 2 - own.width / 3, innerWidth - own.width);
  dialog.style.top = within(box.bottom + 6, innerHeight - own.height);
}

/**
 * Opens the dialog by `anchor`, and calls `then(value, isTicked)` unless it is cancelled.
 *
 * With `options`, each {name, meaning, chance}, the value is one of them, or what `invent(typed)` gives. Without, it is
 * the text, which starts as `value` and which `check` may find a fault in. `tick` labels a checkbox.
 */
export function ask(question) {
  asked = question;
  const { title, options, value = "", help = "", tick, anchor } = question;
  byId("chooser-title").textContent = title;
  byId("chooser-help").textContent = help;
  byId("chooser-buttons").hidden = Boolean(options);
  list.hidden = !options;
  extra.hidden = !tick;
  extra.control.checked = false;
  extra.lastElementChild.textContent = tick ?? "";
  input.value = value;
  input.placeholder = options ? "Type to filter" : "";
  input.setCustomValidity("");
  const asCombobox = { role: "combobox", "aria-controls": "options", "aria-expanded": "true" };
  for (const name of [...Object.keys(asCombobox), "aria-activedescendant"]) input.removeAttribute(name);
  if (options) for (const [name, setting] of Object.entries(asCombobox)) input.setAttribute(name, setting);
  dialog.showModal();
  if (options) drawOptions();
  placeBy(anchor);
  if (!tick) input.select();
}

input.addEventListener("input", () => {
  input.setCustomValidity("");
  if (asked.options) drawOptions();
});
input.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || !asked.options) return;
  event.preventDefault();
  activate(active + by);
});
input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!asked.options) finish(input.value);
  else if (shown.length) finish(shown[active].name);
});
byId("chooser-cancel").addEventListener("click", () => dialog.close());
// A click outside closes a list, but never throws away what was typed into a cell.
dialog.addEventListener("click", (event) => event.target === dialog && asked.options && dialog.close());
