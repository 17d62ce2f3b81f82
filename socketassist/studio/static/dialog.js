import { byId, h, patch } from "./dom.js";
import { callout } from "./widgets.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
let count = 0;
let isTypedIn = false;

dialog.addEventListener("input", () => {
  isTypedIn = true;
});

/** What is typed in a question is sent only with its answer. */
export const hasUnsentAnswer = () => dialog.open && isTypedIn;
export const isAsking = () => dialog.open;

/** A question is about what was on the screen, so it goes when that does. */
export const dismissQuestion = () => dialog.close();

/**
 * Ask before doing something. Each choice is a button's label with what it does, given the body's named inputs, and
 * the first is what Enter does. If that is refused, the question stays open and says why.
 * @param {string} title @param {Child} body
 * @param {Record<string, (texts: Record<string, string>) => Promise<Outcome>>} choices
 */
export function ask(title, body, choices, { dismiss = "Cancel", dangerous = false } = {}) {
  const key = ++count;
  let isSending = false;
  isTypedIn = false;
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    const form = /** @type {HTMLFormElement} */ (event.target);
    const texts = Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, String(text)]));
    const { error } = await choices[event.submitter?.textContent ?? ""](texts);
    isSending = false;
    if (key !== count) return;
    if (!error) return dialog.close();
    patch(byId("refusal"), callout("alert", error.message));
    [...form.querySelectorAll("input")].find(({ name }) => name === error.argument)?.focus();
  };
  const first = dangerous ? "dangerous" : "primary";
  const buttons = Object.keys(choices).map((label, index) =>
    h("button.button", { class: index === 0 && first }, label),
  );
  buttons.push(
    h("button.button", { type: "button", autofocus: dangerous, onclick: dismissQuestion }, dismiss),
  );
  patch(
    dialog,
    h(
      "form",
      { key, onsubmit },
      h("h1", title),
      body,
      h(".answer", h("div", { id: "refusal" }), h("footer", buttons)),
    ),
  );
  dialog.showModal();
}

/** For an action whose question shows its refusal. */
export const IN_QUESTION = { expected: isAsking };
