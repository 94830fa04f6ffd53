// Opening and changing sentences.

import { call, inTurn } from "./api.js";
import { counted } from "./dom.js";
import { state, update } from "./state.js";

const FIELDS = ["head", "relation", "upos", "lemma", "feats"];

const outline = (sentence) => JSON.stringify(sentence && [sentence.place, sentence.words.map((word) => word.form)]);

/** The guesses that differ between two versions of a sentence. */
function moves(before, after) {
  const found = after.words.map((word, place) => [
    place + 1,
    FIELDS.filter((field) => word[field] !== before.words[place][field] && !word.own.includes(field)),
  ]);
  return new Map(found.filter(([, fields]) => fields.length));
}

function show({ sentence, note }, cursor = null) {
  const isSame = sentence && outline(sentence) === outline(state.sentence);
  const moved = isSame ? moves(state.sentence, sentence) : new Map();
  const arcs = [...moved.values()].filter((fields) => fields.includes("head") || fields.includes("relation")).length;
  const text = [note, arcs && `The parser changed ${counted(arcs, "arc")}.`].filter(Boolean).join(" ");
  cursor ??= sentence?.place === state.sentence?.place ? state.cursor : 1;
  cursor = Math.min(cursor, sentence?.words.length ?? 1);
  update({ sentence, moved, cursor, picked: isSame ? state.picked : null, note: text ? { text } : null });
  if (sentence) history.replaceState(null, "", `#${sentence.place + 1}`);
}

async function reload() {
  const { key, place } = state.sentence ?? {};
  const answer = await call("sentence", { key, place });
  if (JSON.stringify(answer.sentence) !== JSON.stringify(state.sentence)) show(answer);
}

/** Shows a sentence, by its key or else by its place. With neither, the first that is still to check. */
export const open = (which) => inTurn(async () => show(await call("sentence", which)));

export const step = (by) => inTurn(async () => show(await call("sentence", { place: state.sentence.place + by })));

/** Catches up with another tab, another program, a new model or a new word list. */
export const refresh = () => inTurn(reload);

/** Asks for one change, in the sentence that was `seen` when the person began it. */
export function change(action, given = {}, seen = state.sentence) {
  update({ picked: null });
  return inTurn(async () => {
    const { key, guesses } = state.sentence;
    if (outline(seen) !== outline(state.sentence)) throw new Error("The sentence had changed, so this was not done.");
    try {
      const answer = await call("change", { key, guesses, action, ...given });
      show(answer);
      if (answer.isFinished && state.status.hasText) await call("more");
    } catch (error) {
      if (error.isStale) await reload();
      throw error;
    }
  });
}

/** `direction` is "undo" or "redo". */
export const retrace = (direction) => inTurn(async () => show(await call(direction)));

export const addSentences = () => inTurn(() => call("more"));
