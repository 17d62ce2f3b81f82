// A field that has been typed in is taken or refused before anything else is done.

import { hasUnsentAnswer } from "./dialog.js";
import { redraw, toast, ui } from "./store.js";

const NOT_ABOUT_THE_TEXT = ["cancelled", "case_open", "overtaken"];
/** @type {Promise<void> | null} */
let committing = null;
let isFromField = false;
/** @type {Map<HTMLInputElement, Api.Problem>} */
const refused = new Map();

export const isCommitting = () => committing !== null;

// The browser asks before a reload loses anything that the server doesn't have yet.
addEventListener("beforeunload", (event) => {
  const field = /** @type {HTMLInputElement | null} */ (document.activeElement);
  const isUnsent = field?.beingTyped && field.onchange;
  const isRefused = [...refused.keys()].some((each) => each.isConnected);
  if (isUnsent || isRefused || hasUnsentAnswer()) event.preventDefault();
});

/**
 * Send what was typed in a field, after any field before it. Every other action waits for its answer. A text that
 * is refused stays to be corrected, and nothing else is done until it has been, or has been given up.
 * @param {HTMLInputElement} field @param {() => Promise<Outcome>} send
 */
export function commit(field, send) {
  const opened = Number(field.closest("[data-for]")?.getAttribute("data-for") ?? ui.opened);
  const sendNow = () => {
    if (opened !== ui.opened) return {};
    isFromField = true;
    const answer = send();
    isFromField = false;
    return answer;
  };
  field.ariaBusy = "true";
  const mine = Promise.resolve(committing ? committing.then(sendNow) : sendNow()).then(
    (/** @type {Outcome} */ { error }) => {
      if (committing === mine) committing = null;
      if (!error && refused.has(field) && ui.toast?.kind === "error") ui.toast = null;
      const stays = error && field.type === "text" && !NOT_ABOUT_THE_TEXT.includes(error.code);
      if (stays) refused.set(field, error);
      else refused.delete(field);
      Object.assign(field, { ariaBusy: null, ariaInvalid: stays ? "true" : null });
      redraw();
    },
  );
  committing = mine;
}

/** Put the last good value back in each field whose text was refused. */
export function giveUpRefused() {
  for (const field of refused.keys()) field.ariaInvalid = null;
  if (refused.size) ui.toast = null;
  refused.clear();
  redraw();
}

/** @type {<Sent>(send: () => Promise<Sent>) => Promise<Sent | {error: Api.Problem}>} */
export function afterTyping(send) {
  if (isFromField) return send();
  if (committing) return committing.then(() => afterTyping(send));
  for (const [field, error] of refused) {
    if (!field.isConnected) continue;
    field.focus();
    field.select();
    toast(`${error.message} Correct it first, or press Escape.`, "error");
    return Promise.resolve({ error });
  }
  return send();
}
