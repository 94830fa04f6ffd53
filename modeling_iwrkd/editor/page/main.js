// Starts the page, and keeps it abreast of the server. Each imported part draws itself from the state.

import "./header.js";
import "./sentence.js";
import "./tree.js";
import "./word.js";
import "./commands.js";
import "./list.js";
import "./words.js";
import "./learning.js";
import { addSentences, open, refresh } from "./actions.js";
import { call } from "./api.js";
import { state, watch } from "./state.js";

const POLL_MILLISECONDS = 1000;
let seen = null;

async function poll() {
  if (!state.pending) await call("status").catch(() => null);
  const { revision, guesses, added } = state.status ?? {};
  // A sentence never changes under a dialog that is about it.
  if (state.status && !state.pending && !document.querySelector("dialog[open]")) {
    const isWaiting = state.sentence?.state === "checked" && seen && added !== seen.added;
    if (isWaiting) open({});
    else if (revision !== seen?.revision || guesses !== seen?.guesses) refresh();
    seen = { revision, guesses, added };
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

watch(["view"], () => state.view === "trees" && refresh());

const number = Number.parseInt(location.hash.slice(1), 10);
await open(number ? { place: number - 1 } : {});
if (state.status?.total === 0 && state.status.hasText) await addSentences();
poll();
