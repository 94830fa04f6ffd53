// Every command, with its keys and its line in the help.

import { change, retrace, step } from "./actions.js";
import { editCell, editForm } from "./cells.js";
import { byId, fill, html } from "./dom.js";
import { attach, forgetDigits, letGo, pick, typeDigit } from "./picking.js";
import { state, update, watch } from "./state.js";
import { focusTree } from "./tree.js";

const size = () => state.sentence.words.length;
const goTo = (number) => update({ cursor: Math.max(1, Math.min(number, size())) });
const sideways = (by) => goTo(state.cursor + (state.sentence.isRightToLeft ? -by : by));
const onWord = (action) => () => change(action, { word: state.picked ?? state.cursor });
const onCell = (field) => () => editCell(field, state.picked ?? state.cursor);

function nextDoubt() {
  const numbers = state.sentence.words.flatMap((word, place) =>
    word.isDoubtful || word.breaches.length ? place + 1 : [],
  );
  goTo(numbers.find((number) => number > state.cursor) ?? numbers[0] ?? state.cursor);
}

const COMMANDS = {
  left: { keys: ["←"], help: "The word to the left", run: () => sideways(-1), repeats: true },
  right: { keys: ["→"], help: "The word to the right", run: () => sideways(1), repeats: true },
  first: { keys: ["Home"], help: "The first word; or type a number", run: () => goTo(1) },
  last: { keys: ["End"], help: "The last word", run: () => goTo(size()) },
  doubt: { keys: ["D"], help: "The next doubtful arc or broken rule", run: nextDoubt },
  pick: { keys: ["Enter", "Space"], help: "Pick the word, and then its head", run: () => pick(state.cursor) },
  letGo: { keys: ["Esc"], help: "Cancel", run: letGo },
  root: { keys: ["0"], help: "Make it the root", run: () => attach(state.picked ?? state.cursor, 0) },
  relation: { keys: ["R"], help: "Relation", run: onCell("relation") },
  upos: { keys: ["T"], help: "Tag", run: onCell("upos") },
  lemma: { keys: ["L"], help: "Lemma", run: onCell("lemma") },
  feats: { keys: ["F"], help: "Features", run: onCell("feats") },
  morphemes: { keys: ["M"], help: "Morphemes", run: onCell("morphemes") },
  gloss: { keys: ["G"], help: "Gloss", run: onCell("gloss") },
  accept: { keys: ["A"], help: "This arc is right: keep it", run: onWord("accept") },
  release: { keys: ["Del", "⌫"], help: "Give its arc and tag back to the parser", run: onWord("release") },
  splitWord: { keys: ["S"], help: "Split or respell the word", run: editForm },
  joinWords: {
    keys: ["J"],
    help: "Join it with the next word",
    run: onWord("join_words"),
    when: () => state.cursor < size(),
  },
  splitSentence: {
    keys: ["Shift+S"],
    help: "Start a new sentence here",
    run: onWord("split_sentence"),
    when: () => state.cursor > 1,
  },
  joinSentences: {
    keys: ["Shift+J"],
    help: "Join with the next sentence",
    run: () => change("join_sentences"),
    when: hasNext,
  },
  releaseArcs: { run: () => change("release_arcs") },
  check: { keys: ["C"], help: "Checked, next", run: () => change("check") },
  uncheck: { run: () => change("uncheck"), when: () => state.sentence.state === "checked" },
  previous: {
    keys: ["P", "PageUp"],
    help: "Previous sentence",
    run: () => step(-1),
    when: () => state.sentence.place > 0,
  },
  next: { keys: ["N", "PageDown"], help: "Next sentence", run: () => step(1), when: hasNext },
  undo: { keys: ["Ctrl+Z"], help: "Undo", run: () => retrace("undo"), when: () => state.status.canUndo },
  redo: {
    keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
    help: "Redo",
    run: () => retrace("redo"),
    when: () => state.status.canRedo,
  },
  search: { keys: ["/"], help: "Search the sentences", run: () => byId("search").focus() },
  help: { keys: ["?"], help: "This help", run: () => byId("help").showModal() },
};
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc", Delete: "Del", Backspace: "⌫" };

function hasNext() {
  return state.sentence.place + 1 < state.status.total;
}

/** On a keyboard for another script, a key counts by its place. */
function nameOf(event) {
  const placed = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  const key = placed && /[^ -~]/.test(event.key) ? placed : event.key;
  const isLetter = /^[a-z]$/i.test(key);
  const modifiers = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey && isLetter ? "Shift+" : "");
  return modifiers + (isLetter ? key.toUpperCase() : (KEY_NAMES[key] ?? key));
}

function onKey(event) {
  // A dialog that has just closed keeps the focus for a moment, if the word that had it was drawn anew meanwhile.
  const target = event.target.closest("dialog:not([open])") ? document.body : event.target;
  const isTyping = target.closest("input, select, dialog");
  if (isTyping || event.altKey || !state.sentence || state.view !== "trees") return;
  const name = nameOf(event);
  const isOnWord = target.matches(".form, body");
  if (/^\d$/.test(name) && typeDigit(name)) return;
  const command = Object.values(COMMANDS).find(({ keys }) => keys?.includes(name));
  if (!command || (command === COMMANDS.pick && !isOnWord)) return;
  event.preventDefault();
  forgetDigits();
  if (event.repeat && !command.repeats) return;
  focusTree();
  if (state.pending || (command.when?.() ?? true)) command.run();
}

const buttons = [...document.querySelectorAll("[data-command]")];
for (const button of buttons) {
  button.addEventListener("click", (event) => {
    if (event.detail > 1 && button.dataset.command === "check") return; // or a double click would check a tree unseen
    focusTree();
    COMMANDS[button.dataset.command].run();
  });
}
watch(["sentence", "status", "cursor"], () => {
  if (!state.sentence) return;
  for (const button of buttons) button.disabled = !(COMMANDS[button.dataset.command].when?.() ?? true);
});
addEventListener("keydown", onKey);
byId("show-help").addEventListener("click", COMMANDS.help.run);

const helpLine = ({ keys, help }) =>
  keys &&
  html(
    "div",
    {},
    html(
      "dt",
      {},
      keys.map((key) => html("kbd", {}, key)),
    ),
    html("dd", {}, help),
  );
fill(byId("keys"), Object.values(COMMANDS).map(helpLine));
