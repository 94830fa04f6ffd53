// What the page knows. It shows only what the server has saved.

export const state = {
  status: null,
  sentence: null,
  cursor: 1, // the current word, from 1
  picked: null, // the word whose head is being chosen
  note: null, // {text, isError}, about the last change
  moved: new Map(), // word -> the fields that the parser has just changed
  pending: 0, // changes on their way to the file
  isOffline: false,
  view: "trees",
};

const watchers = [];

/** Calls `watcher` whenever one of the named parts of the state is replaced. */
export function watch(names, watcher) {
  watchers.push({ names, watcher });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => state[name] !== changes[name]);
  Object.assign(state, changes);
  for (const { names, watcher } of watchers) if (names.some((name) => changed.includes(name))) watcher();
}

export const wordAt = (number) => state.sentence.words[number - 1];
