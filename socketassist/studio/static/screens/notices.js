// What floats over every screen: progress, a message, and the loss of the server.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { act } from "../server.js";
import { setUi, state, ui } from "../store.js";
import { iconButton, link } from "../widgets.js";

function progress({ kind, step, share }) {
  const bar = h(
    ".progress",
    { role: "progressbar", "aria-label": step },
    h("div", { style: `width: ${8 + 92 * share}%` }),
  );
  const stops = ["fit", "export", "balance"].includes(kind);
  return h(
    ".notice.job",
    null,
    h("span.spinner"),
    h("div", null, `${step}…`, bar),
    stops && link("Cancel", () => act("cancel")),
  );
}

function message({ message: words, kind }) {
  const dismiss = iconButton("close", "Dismiss", () => setUi({ toast: null }));
  return h(
    ".notice",
    { class: kind, role: "alert" },
    icon(kind === "error" ? "alert" : "check"),
    h("div", null, words),
    dismiss,
  );
}

function stopped() {
  const words = "Your work is kept. Start it again, and anything that wasn't saved is offered for recovery.";
  return h(
    ".stopped",
    { role: "alert" },
    h("div", null, h("h1", null, "socketassist has stopped"), h("p", null, words)),
  );
}

export function notices() {
  return ui.connected ? [state.job && progress(state.job), ui.toast && message(ui.toast)] : stopped();
}
