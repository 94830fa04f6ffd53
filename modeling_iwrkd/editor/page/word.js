// All the cells of the current word, with whose they are and what they mean.

import { NAMES, editCell } from "./cells.js";
import { byId, classes, fill, html } from "./dom.js";
import { TAGS, relationMeaning } from "./meanings.js";
import { pick } from "./picking.js";
import { state, watch, wordAt } from "./state.js";

const KEYS = { head: "Enter", upos: "T", relation: "R", lemma: "L", feats: "F", morphemes: "M", gloss: "G" };

function draw() {
  if (!state.sentence) return;
  const number = state.picked ?? state.cursor;
  const word = wordAt(number);
  const values = { ...word, head: word.head ? wordAt(word.head).form : "none" };
  const meanings = {
    head: !word.own.includes("head") && `the parser is ${Math.round(100 * word.confidence)}% sure`,
    relation: relationMeaning(word.relation),
    upos: TAGS[word.upos],
  };
  const row = (field) =>
    html(
      "button",
      {
        class: `row ${field}`,
        title: meanings[field] || values[field],
        click: () => (field === "head" ? pick(number) : editCell(field, number)),
      },
      html("span", { class: "quiet" }, NAMES[field]),
      html(
        "bdi",
        { class: classes("value", values[field] && word.own.includes(field) ? "own" : "guess") },
        values[field] || "–",
      ),
      html("span", { class: "quiet meaning" }, meanings[field]),
      html("kbd", {}, KEYS[field]),
    );
  fill(byId("word"), Object.keys(KEYS).map(row));
}

watch(["sentence", "cursor", "picked"], draw);
