// What floats over every screen: progress, a message, and the loss of the server.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { act } from "../server.js";
import { setUi, state, ui } from "../store.js";
import { iconButton, link } from "../widgets.js";

/** @param {Api.Job} job */
function progress({ kind, step, share }) {
  const bar = h(
    ".progress",
    { role: "progressbar", "aria-label": step },
    h("div", { style: `width: ${8 + 92 * share}%` }),
  );
  const stops = ["fit", "correct", "export", "balance"].includes(kind);
  return h(
    ".notice.job",
    h("span.spinner"),
    h("div", `${step}…`, bar),
    stops && link("Cancel", () => act("cancel", {})),
  );
}

/** @param {NonNullable<typeof ui.toast>} toast */
function message({ message: words, kind }) {
  const dismiss = iconButton("close", "Dismiss", () => setUi({ toast: null }));
  return h(
    ".notice",
    { class: kind, role: "alert" },
    icon(kind === "error" ? "alert" : "check"),
    h("div", words),
    dismiss,
  );
}

function stopped() {
  const words = "All that was shown as saved is kept. Start it again to go on.";
  return h(".stopped", { role: "alert" }, h("div", h("h1", "socketassist has stopped"), h("p", words)));
}

/** It stays for as long as the case can't be changed, or isn't saved. */
function standing() {
  const { locked_by, save_problem } = state.history;
  if (!(locked_by || save_problem)) return false;
  const words = locked_by
    ? `This case is open for ${locked_by}. It can be looked at, and changed once they have closed it.`
    : save_problem;
  return h(
    ".notice.warning.standing",
    { role: "alert" },
    icon("warning"),
    h("div", words),
    locked_by && link("Try again", () => act("try_again", {})),
  );
}

/** One line beside the limb. It stays until it is dismissed, the step is left, or the files are current again. */
function outdatedFiles() {
  const { outdated_files: words, outdated_versions: versions } = state.history;
  if (!words) return false;
  const summary = `${versions.length === 1 ? `Version ${versions[0]}'s` : "Some exported"} files are out of date. `;
  return h(
    ".notice.warning.outdated.aside",
    { key: "outdated", role: "status" },
    icon("warning"),
    h(
      "details",
      { open: state.history.outdated_order },
      h("summary", summary, h("span", "Why?")),
      h("p", words),
    ),
    iconButton("close", "Dismiss", () => act("dismiss_outdated_files", {})),
  );
}

/** It stays for as long as a report that is out of date has its name. */
function staleReports() {
  const words = state.history.stale_reports;
  if (!words) return false;
  return h(".notice.warning.outdated", { key: "stale", role: "alert" }, icon("warning"), h("div", words));
}

export function notices() {
  return ui.connected
    ? [
        ...(state.history ? [outdatedFiles(), staleReports(), standing()] : []),
        state.job && progress(state.job),
        ui.toast && message(ui.toast),
      ]
    : stopped();
}
