// The tree. Words are HTML, so the browser shapes every script, and the arcs are drawn over them as SVG.

import { arrowhead, bridge, layout, startOf } from "./arcs.js";
import { NAMES, editCell } from "./cells.js";
import { byId, classes, fill, html, svg } from "./dom.js";
import { TAGS, relationMeaning } from "./meanings.js";
import { allowPicking } from "./picking.js";
import { state, watch } from "./state.js";

const tree = byId("tree");
const canvas = svg("svg", { "aria-hidden": "true" });
const preview = svg("g", { class: "arc preview" });
let geometry = null;

const hasMoved = (number, field) => state.moved.get(number)?.includes(field) && "moved";
const whose = (word, field) => (word.own.includes(field) ? "own" : "guess");
const meaningOf = (word, field) => ({ relation: relationMeaning(word.relation), upos: TAGS[word.upos] })[field];

function cell(word, number, field) {
  const isDoubtful = field === "relation" && word.isDoubtful;
  const text = field === "feats" ? word.feats.replaceAll("|", "\n") : word[field];
  const attributes = {
    class: classes("cell", field, whose(word, field), isDoubtful && "doubtful", hasMoved(number, field)),
    tabindex: -1,
    dir: "auto",
    title: meaningOf(word, field) ?? NAMES[field],
    "aria-label": `${NAMES[field]} of ${word.form}: ${word[field] || "none"}`,
    click: () => editCell(field, number),
  };
  return html("button", attributes, text);
}

function column(word, number, fields) {
  const head = word.head ? `${word.relation} of ${state.sentence.words[word.head - 1].form}` : "the root";
  const label = `${word.form}, word ${number}, ${word.upos}, ${head}. ${word.breaches.join(" ")}`.trim();
  const token = state.sentence.tokens.find(([first, last]) => first <= number && number <= last);
  const place = token && classes("joined", token[0] === number && "first", token[1] === number && "last");
  return html(
    "div",
    { class: classes("word", word.breaches.length && "breaks"), "data-word": number },
    cell(word, number, "relation"),
    html("button", { class: "form", dir: "auto", "data-pick": number, "aria-label": label }, word.form),
    fields.map((field) => cell(word, number, field)),
    html(
      "span",
      { class: classes("number", place), title: token && `Written as one: ${token[2]}` },
      String(number),
      word.breaches.length && html("b", { class: "flag", title: word.breaches.join("\n") }, "!"),
    ),
  );
}

function drawWords() {
  if (!state.sentence) return;
  const { words, isRightToLeft } = state.sentence;
  const isUsed = (field) => field === "upos" || words.some((word) => word[field]);
  const fields = ["morphemes", "gloss", "upos", "lemma", "feats"].filter(isUsed);
  const hadFocus = tree.contains(document.activeElement) || document.activeElement === document.body;
  byId("scroller").dir = isRightToLeft ? "rtl" : "ltr";
  tree.style.setProperty("--rows", fields.length + 3);
  const names = ["relation", "form", ...fields].map((field) => html("span", {}, NAMES[field]));
  const heading = html("div", { class: "names", "aria-hidden": "true" }, names);
  fill(
    tree,
    canvas,
    heading,
    words.map((word, place) => column(word, place + 1, fields)),
  );
  tree.classList.remove("compact");
  tree.classList.toggle("compact", tree.offsetWidth > byId("scroller").clientWidth);
  drawArcs();
  drawCursor(hadFocus);
}

function drawArcs() {
  if (!state.sentence || !tree.offsetParent) return;
  const { words } = state.sentence;
  const { arcs, rise, height } = layout(words.map((word) => word.head));
  tree.style.paddingTop = `${height}px`;
  const left = tree.getBoundingClientRect().left;
  const boxes = [...tree.querySelectorAll(".relation")]
    .map((label) => label.getBoundingClientRect())
    .map((box) => ({ middle: Math.round(box.left + box.width / 2 - left), width: box.width }));
  const drawn = (number, path) => {
    const word = words[number - 1];
    const kind = classes("arc", whose(word, "head"), word.isDoubtful && "doubtful", hasMoved(number, "head"));
    const tip = svg("path", { class: "tip", d: arrowhead(boxes[number - 1].middle, height) });
    return svg("g", { class: kind, "data-arc": number, "data-head": word.head }, svg("path", { d: path }), tip);
  };
  const pathOf = (arc) =>
    bridge(startOf(arc, arcs, boxes), boxes[arc.word - 1].middle, height - 8 - arc.level * rise, height);
  const root = words.findIndex((word) => word.head === 0) + 1;
  const stem = drawn(root, `M${boxes[root - 1].middle} 12V${height - 6}`);
  fill(
    canvas,
    arcs.map((arc) => drawn(arc.word, pathOf(arc))),
    stem,
    preview,
  );
  geometry = { boxes, height };
}

function drawCursor(takesFocus) {
  if (!state.sentence || !tree.offsetParent) return;
  const { cursor, picked } = state;
  tree.classList.toggle("picking", picked !== null);
  tree.querySelectorAll(".word").forEach((word, place) => {
    word.classList.toggle("current", place + 1 === cursor);
    word.classList.toggle("picked", place + 1 === picked);
    word.querySelector(".form").tabIndex = place + 1 === cursor ? 0 : -1;
  });
  for (const arc of canvas.children) arc.classList.toggle("current", Number(arc.dataset.arc) === (picked ?? cursor));
  fill(preview);
  if (picked && picked !== cursor) {
    const [from, to] = [cursor, picked].map((word) => geometry.boxes[word - 1].middle);
    const tip = svg("path", { class: "tip", d: arrowhead(to, geometry.height) });
    fill(preview, svg("path", { d: bridge(from, to, 10, geometry.height) }), tip);
  }
  const current = tree.querySelector(".word.current");
  if (!current.matches(":hover")) current.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (takesFocus) focusTree();
}

export function focusTree() {
  tree.querySelector(".word.current .form")?.focus({ preventScroll: true });
}

byId("chooser").addEventListener("close", focusTree);
watch(["sentence", "view"], drawWords);
watch(["cursor", "picked"], () => drawCursor(true));
addEventListener("resize", drawWords);
allowPicking(tree);
