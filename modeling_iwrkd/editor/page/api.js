// Calls to the server. The token is part of the page's own address, so relative addresses carry it.

import { state, update } from "./state.js";

// Each tab has its own history for undo, which outlasts a reload.
const tab = (sessionStorage.tab ??= crypto.randomUUID());
let queue = Promise.resolve();

/** The server's answer. A refusal is thrown as an error, with `isStale` if the sentence had changed elsewhere. */
export async function call(name, given = {}) {
  let response;
  try {
    response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify({ tab, ...given }) });
  } catch {
    response = null;
  }
  update({ isOffline: !response || response.status === 403 });
  if (state.isOffline) throw new Error("The editor is not running, so this was not done.");
  const answer = await response.json().catch(() => ({ error: "The editor failed; its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { isStale: response.status === 409 });
  if (answer.status.serial > (state.status?.serial ?? -1)) update({ status: answer.status });
  return answer;
}

/** Runs `task` when those before it have ended, so that quick keys act in the order in which they were pressed. */
export function inTurn(task) {
  update({ pending: state.pending + 1 });
  queue = queue
    .then(task)
    .catch((error) => update({ note: { text: error.message, isError: true } }))
    .finally(() => update({ pending: state.pending - 1 }));
  return queue;
}
