// The questions that change one cell of a word.

import { change } from "./actions.js";
import { ask } from "./chooser.js";
import { byId, isolated } from "./dom.js";
import { RELATIONS, SUBTYPES, TAGS, relationMeaning } from "./meanings.js";
import { state, update, wordAt } from "./state.js";

export const NAMES = {
  head: "Head",
  relation: "Relation",
  upos: "Tag",
  lemma: "Lemma",
  feats: "Features",
  morphemes: "Morphemes",
  gloss: "Gloss",
};

const HELP = {
  relation: "Type a subtype of your own after a colon, as in obl:tmod.",
  lemma: "The word’s dictionary form. Leave it empty for the parser to guess.",
  feats: "Such as Number=Plur Person=3. Leave it empty if the word has none.",
  morphemes: "With - between morphemes, and = before a clitic.",
  gloss: "Such as go-3SG.PST.",
};
const FEATURE = /^[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*$/;

/** All `names` as options, with the parser's `likely` ones, as [name, chance], first. */
export function ranked(likely, names, meaningOf) {
  const chances = new Map(likely);
  const all = new Set([...chances.keys(), ...names]);
  return [...all].map((name) => ({ name, meaning: meaningOf(name), chance: chances.get(name) }));
}

function newSubtype(typed) {
  const isSubtype = /^[a-z]+(:\p{Ll}+)+$/u.test(typed) && typed.split(":")[0] in RELATIONS;
  return isSubtype && !typed.startsWith("root") ? { name: typed, meaning: relationMeaning(typed) } : null;
}

function featureFault(text) {
  const odd = text.split(/[|\s]+/).find((feature) => feature && feature !== "_" && !FEATURE.test(feature));
  return odd && `Write “${odd}” as Name=Value, each with a capital, such as Number=Plur.`;
}

function questionFor(field, word) {
  if (field === "upos") return { options: ranked(word.likelyTags, Object.keys(TAGS), (tag) => TAGS[tag]) };
  if (field !== "relation") return { value: word[field], check: field === "feats" ? featureFault : null };
  const names = [...Object.keys(RELATIONS), ...state.sentence.subtypes, ...Object.keys(SUBTYPES)];
  return { options: ranked(word.likelyRelations, names, relationMeaning), invent: newSubtype };
}

const anchorOf = (number) => byId("tree").querySelector(`[data-word="${number}"] .upos`);

/** Asks for the `field` of a word, which is one of `NAMES` but the head. */
export function editCell(field, number = state.cursor) {
  const [word, seen] = [wordAt(number), state.sentence];
  const head = field === "relation" && word.head ? ` to ${isolated(wordAt(word.head).form)}` : "";
  update({ cursor: number, picked: null });
  ask({
    title: `${NAMES[field]} of ${isolated(word.form)}${head}`,
    help: HELP[field],
    anchor: anchorOf(number),
    then: (value) => change(field, { word: number, value }, seen),
    ...questionFor(field, word),
  });
}

export function editForm() {
  const [number, seen] = [state.cursor, state.sentence];
  ask({
    title: `Split or respell ${isolated(wordAt(number).form)}`,
    value: wordAt(number).form,
    help: "Put a space wherever a new word starts.",
    tick: "The words are written as one, like a host and its clitic",
    check: (text) => (text.trim() ? null : "A word needs a form."),
    anchor: anchorOf(number),
    then: (value, glued) => change("split_word", { word: number, value, glued }, seen),
  });
}
