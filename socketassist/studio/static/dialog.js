import { h, patch } from "./dom.js";

const dialog = document.getElementById("dialog");
let count = 0;

export const isAsking = () => dialog.open;

/**
 * Resolves to `{ choice, ...the body's named inputs }`, or to null if it is dismissed.
 * `choices` maps each to its label, and the first is what Enter does.
 */
export function ask(title, body, choices, dismiss = "Cancel") {
  return new Promise((resolve) => {
    const finish = (answer) => {
      dialog.close();
      resolve(answer);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      finish({ ...Object.fromEntries(new FormData(event.target)), choice: event.submitter.name });
    };
    const buttons = Object.entries(choices).map(([name, label], index) =>
      h("button.button", { name, class: index === 0 && "primary" }, label),
    );
    buttons.push(h("button.button", { type: "button", onclick: () => finish(null) }, dismiss));
    dialog.oncancel = () => resolve(null);
    patch(
      dialog,
      h("form", { key: ++count, onsubmit }, h("h1", null, title), body, h("footer", null, buttons)),
    );
    dialog.showModal();
  });
}
