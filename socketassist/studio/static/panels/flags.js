import { ask, IN_QUESTION } from "../dialog.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { goTo } from "../navigation.js";
import { act, run } from "../server.js";
import { state, ui } from "../store.js";
import { choose } from "../view3d/markers.js";
import {
  button,
  callout,
  capital,
  counted,
  field,
  folded,
  hint,
  link,
  nextStep,
  panel,
  primary,
  textBox,
} from "../widgets.js";
import { askForTape, correcting } from "./inputs.js";

/** The alerts and warnings that haven't been acknowledged, worst first. */
export const openFlags = () =>
  state.flags.filter(({ severity, note }) => severity !== "info" && note === null);
export const openAlerts = () => openFlags().filter(({ severity }) => severity === "alert");

/** The worst open flag in a line, for while the design is being edited. */
export function flagSummary() {
  const [worst, ...others] = openFlags();
  const props = { class: worst?.severity, title: worst?.message, onclick: () => goTo("flags") };
  const words = worst?.message ?? (state.checked ? "No alerts or warnings" : "Checking the shell…");
  return h(
    "button.flag-summary",
    props,
    icon(worst?.severity ?? (state.checked ? "check" : "info")),
    h("span", words),
    others.length > 0 && h("small", `+${others.length}`),
  );
}

/** @param {Api.Flag} flag */
function acknowledge({ key, message }) {
  const version = state.case.number;
  const input = textBox("", { name: "note", placeholder: "Why it is acceptable" });
  ask(
    "Acknowledge this flag",
    [h("p", message), field("Your note", input, "The report prints it beside the flag.")],
    {
      Acknowledge: ({ note }) => act("acknowledge", { version, key, note }, IN_QUESTION),
    },
  );
}

/** The Landmarks step has its own button for this. */
function confirmLandmarks() {
  const question = () =>
    ask("Confirm the landmarks", h("p", state.case.confirming), {
      Confirm: () => run("confirm_landmarks", { confirmed: true }, IN_QUESTION),
    });
  return (
    ui.step !== "landmarks" &&
    h(
      "span",
      link("Show the landmarks", () => goTo("landmarks")),
      " · ",
      link("Confirm them", question),
    )
  );
}

async function addToTape() {
  await goTo("landmarks");
  if (state.inputs?.tape) askForTape(state.inputs.tape);
}

/** The one click that deals with a flag's cause, where there is one. @param {Api.Flag} flag */
export function remedy({ code, confirmable }) {
  if (confirmable) return confirmLandmarks();
  const side = state.case.side === "left" ? "right" : "left";
  const toInterface = link("Say what is worn", () => {
    ui.tab = "style";
    goTo("design");
  });
  /** @type {Record<string, Child>} */
  const remedies = {
    already_rectified: link("Copy this socket", () => correcting("set_style")({ as_is: "yes" })),
    wrong_side: link(`Fit it again as a ${side} limb`, () => correcting("set_limb")({ side })),
    liner_changed: toInterface,
    interface_not_stated: toInterface,
    style_needs_liner: toInterface,
    width_needed: link("Add it to the tape", addToTape),
    lock_without_pin: link("Use pin suspension", () => correcting("set_style")({ suspension: "pin" })),
    edits_set_aside: link("Drop those edits", () => act("set_control", { key: "set_aside", value: null })),
  };
  return remedies[code];
}

/** Alerts about the scan and its fit, which are best dealt with before any shaping. */
export const limbAlerts = () =>
  openAlerts()
    .filter(({ about_limb }) => about_limb)
    .map((flag) => callout("alert", flag.message, h("p", remedy(flag) || flag.advice)));

/** @param {Api.Flag} flag */
function card(flag) {
  const { key, severity, subject, message, advice, source, note, position } = flag;
  const chosen = ui.chosen === key;
  const change = () => {
    choose(key, position);
    goTo("design");
  };
  const withdraw = () => act("withdraw_acknowledgement", { version: state.case.number, key });
  const heading = [
    h("span.count", state.flags.indexOf(flag) + 1),
    h("strong", subject),
    h("span.pill", capital(severity)),
  ];
  return h(
    "article.flag-card",
    {
      key,
      class: `${severity}${note === null ? "" : " acknowledged"}${chosen ? " chosen" : ""}`,
      onclick: () => ui.step === "flags" && choose(key, position),
    },
    h("header", heading),
    h("p", message),
    advice && hint(advice),
    remedy(flag) ||
      (flag.control && link("Change it", change)) ||
      (flag.about_limb && position && link("Show the landmarks", () => goTo("landmarks"))),
    chosen && h("p.source", `Basis: ${source}`),
    note === null
      ? severity !== "info" && !flag.required && button("Acknowledge", () => acknowledge(flag))
      : h("p.noted", icon("check"), h("span", note || "Acknowledged"), link("Withdraw", withdraw)),
  );
}

export function flagsPanel() {
  const alerts = openAlerts().length;
  const [serious, minor] = [true, false].map((wanted) =>
    state.flags.filter(({ severity }) => (severity !== "info") === wanted),
  );
  const checking = !state.checked;
  const body = [
    h("h1", "Read the flags"),
    alerts > 0 &&
      callout(
        "alert",
        `Files for printers and carvers are held back by ${counted(alerts, "alert")}. Change the design, or acknowledge ${alerts > 1 ? "each" : "it"}.`,
      ),
    serious.length === 0 &&
      !checking &&
      callout("check", "Nothing needs your attention. The limb, the socket and the shell have been checked."),
    serious.map(card),
    checking && hint("Building the shell, to check that too…"),
    minor.length > 0 && folded(`${counted(minor.length, "minor note")}`, minor.map(card), { open: true }),
  ];
  if (!alerts)
    return panel(
      "flags",
      body,
      nextStep("Make it", () => goTo("make")),
    );
  return panel(
    "flags",
    body,
    button("Go on anyway", () => goTo("make")),
    primary("Change the design", () => goTo("design")),
  );
}
