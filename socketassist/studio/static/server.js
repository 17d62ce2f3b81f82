// Talks to the server. Edits go one at a time, in order, and each answer brings the state that changed.

import { redraw, resetView, shown, state, toast, ui, view } from "./store.js";
import { decode } from "./wire.js";

const RETRY_MS = 2000;
const LOST = { message: "socketassist can't be reached, so that wasn't done.", code: "lost" };
const queue = [];
let known = {};
let revision = -1;
let sending = null;
let jobs = 0;

export const isBusy = () => Boolean(sending) || jobs > 0;

async function post(route, body) {
  try {
    return decode(await (await fetch(route, { method: "POST", body })).arrayBuffer());
  } catch {
    return { error: LOST };
  }
}

/**
 * Do a quick action, and resolve to its `{ reply, error }`. One that is still waiting is dropped for a later one
 * with the same `replaces`, under which `shown` finds `value` meanwhile. Errors are told unless `expected`.
 */
export function act(action, args = {}, { replaces, value, expected } = {}) {
  return new Promise((resolve) => {
    if (replaces && queue.at(-1)?.replaces === replaces) queue.pop().resolve({});
    queue.push({ action, args, replaces, expected, resolve });
    if (value !== undefined) ui.unsent.set(replaces, value);
    sending ??= sendAll();
    redraw();
  });
}

/** Fetch what this tab's view needs. */
export const refresh = () => act(null, {}, { replaces: "refresh" });

/** Change this tab's view. */
export function show(changes) {
  Object.assign(ui, changes);
  return refresh();
}

/** Do slow work beside the queue, which goes on fetching its progress. */
export function run(action, args = {}, options = {}) {
  return beside("exchange", JSON.stringify({ action, arguments: args }), options);
}

export function upload(files, query, options = {}) {
  const sizes = JSON.stringify(Object.fromEntries(files.map((file) => [file.name, file.size])));
  return beside(`upload?${new URLSearchParams({ ...query, files: sizes })}`, new Blob(files), options);
}

async function beside(route, body, { expected }) {
  jobs += 1;
  if (ui.toast?.kind === "error") ui.toast = null; // or it would seem to be about this new try
  redraw();
  await sending;
  const answer = await post(route, body);
  jobs -= 1;
  await refresh();
  return told(answer, expected);
}

/** What has been typed or drawn, but not yet used. The server keeps it, so that a reload loses nothing. */
export const draft = (name) => shown(`draft ${name}`, state.drafts?.[name]);
export const keepDraft = (name, value) =>
  act("keep_draft", { name, value }, { replaces: `draft ${name}`, value });

async function sendAll() {
  while (queue.length) {
    const { action, args, replaces, expected, resolve } = queue.shift();
    const answer = await post("exchange", JSON.stringify({ action, arguments: args, view: view(), known }));
    if (answer.revision !== undefined) take(answer);
    if (!queue.some((next) => next.replaces === replaces)) ui.unsent.delete(replaces);
    resolve(action || answer.error !== LOST ? told(answer, expected) : answer);
    redraw();
  }
  sending = null;
}

function take(answer) {
  for (const name of Object.keys(state)) if (!(name in answer.digests)) delete state[name];
  Object.assign(state, answer.parts);
  ({ digests: known, revision } = answer);
  if (state.session.opened !== ui.opened) {
    resetView(state.session.opened);
    refresh();
  }
}

function told(answer, expected) {
  const { error } = answer;
  if (error && error.code !== "cancelled" && !expected?.(error)) toast(error.message, "error");
  return answer;
}

/** Follow the changes of other tabs, of the terminal and of slow work, for as long as the page is open. */
export async function follow() {
  for (;;) {
    await sending;
    const latest = await fetch(`changes/${revision}`)
      .then((response) => response.json())
      .catch(() => null);
    if (ui.connected !== (latest !== null)) {
      ui.connected = latest !== null;
      redraw();
    }
    await sending;
    const failed = latest === null || (latest > revision && (await refresh()).error);
    if (failed) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
