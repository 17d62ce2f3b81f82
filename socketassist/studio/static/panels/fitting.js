// From a fitting to the next version.

import { h } from "../dom.js";
import { compareWith } from "../navigation.js";
import { act, documentLink, show } from "../server.js";
import { state, toast, ui, unplacedFinding } from "../store.js";
import { button, callout, hint, link, panel, primary } from "../widgets.js";
import { accept } from "./accepting.js";
import { changeList, decided } from "./changes.js";
import { askDefinitive } from "./definitive.js";
import { history } from "./history.js";
import { visitForm } from "./visit.js";

/** @param {number} version @param {Api.Change[]} changes */
async function applyRevision(version, changes) {
  const { error } = await act("apply_revision", { version, ...decided(changes) });
  if (error) return;
  toast(`This is version ${state.case.number}, coloured by what changed.`);
  compareWith(version);
}

/** It stays in view as the panel scrolls. @param {Api.Fitting} fitting */
const stopWearing = ({ stop_wearing }) =>
  stop_wearing && h(".stop-wearing", { role: "alert" }, callout("alert", h("strong", stop_wearing)));

/** Another version's fitting stays with that version until it is recorded. @param {Api.Fitting} fitting */
const typedElsewhere = ({ versions }) =>
  versions
    .filter(({ number, typed }) => typed && number !== state.case.number)
    .map(({ number: version }) =>
      callout(
        "warning",
        `A fitting of version ${version} has been typed, but not recorded. `,
        link("Go on with it", () => act("open_version", { version })),
      ),
    );

/** @param {Api.Form} form */
const definitiveButton = (form) => primary("Make the definitive socket", () => askDefinitive(form));

/** @param {Api.Fitting} fitting */
function revisionPanel(fitting) {
  const { revision, error, last, versions, suggests_accepting, definitive } = fitting;
  const { number: version, numbers } = state.case;
  const { changes = [], conflicts = [], alerts = [], advice = [], realigns = false } = revision ?? {};
  const accepted = versions.some((each) => each.number === version && each.accepted);
  const body = [
    h(
      "h1",
      accepted
        ? "This one fits"
        : changes.length || !revision
          ? "Revise the socket"
          : `No change ${realigns ? "of shape " : ""}is proposed`,
    ),
    stopWearing(fitting),
    typedElsewhere(fitting),
    hint(
      last,
      " ",
      link("Record another fitting", () => show({ anotherVisit: true })),
    ),
    !revision && (error ? callout("warning", error) : hint("Working out the changes…")),
    conflicts.map((words) => callout("warning", words)),
    changeList(changes),
    alerts.map((words) => callout("alert", words)),
    advice.map((words) =>
      callout("info", h("details.advice", { title: "Show all of it" }, h("summary", words))),
    ),
    history(versions),
  ];
  // It appears where "Record the fitting" was, so a double click mustn't reach it.
  const fits = button("This one fits", accept, {
    class: suggests_accepting ? "primary" : "grows",
    disabled: (!revision && !error) || Boolean(fitting.stop_wearing),
    title: fitting.stop_wearing ? "It can't be accepted until a later fitting finds the skin healed." : null,
  });
  const revise = primary(`Make version ${Math.max(...numbers) + 1}`, () => applyRevision(version, changes), {
    disabled: decided(changes).take.length === 0 && !realigns,
    class: (suggests_accepting && !accepted) || definitive ? "grows" : "primary",
  });
  const leave = state.session.patient && !state.session.borrowed;
  const back =
    leave &&
    button("Back to the patient", () => act("show_patient", { patient: state.session.patient }), {
      class: definitive ? "grows" : "primary",
    });
  if (definitive)
    return panel("revision", body, changes.length > 0 ? revise : back, definitiveButton(definitive));
  const revises = changes.length > 0 || (realigns && !accepted && !suggests_accepting);
  return panel("revision", body, !accepted && fits, revises ? revise : accepted && back);
}

export function fittingPanel() {
  const { fitting } = state;
  if (!fitting) return panel("waiting", []);
  const { last, typed, corrects } = fitting;
  if (last && !ui.anotherVisit && !typed) return revisionPanel(fitting);
  const version = state.case.number;
  /** @param {"record_visit" | "drop_draft"} action */
  const finish = (action) => async () => {
    const { error } = await act(action, { version });
    if (!error) show({ anotherVisit: false });
  };
  const record = corrects ? "Correct the fitting" : "Record the fitting";
  const body = [
    h("h1", corrects ? `Correct a fitting of version ${version}` : `Fit version ${version}`),
    stopWearing(fitting),
    typedElsewhere(fitting),
    hint(
      corrects
        ? "The history keeps what it said before. "
        : "Record how it felt, and changes are proposed for the next version. ",
      !corrects && h("a", documentLink("fitting-sheet.pdf"), "Print a fitting sheet"),
    ),
    visitForm(fitting),
    history(fitting.versions),
  ];
  return panel(
    `visit ${version} ${corrects}`,
    body,
    (last || typed) && button(last ? "Cancel" : "Clear", finish("drop_draft")),
    fitting.definitive && !last && !typed && definitiveButton(fitting.definitive),
    primary(unplacedFinding() ? "Give the finding's place first" : record, finish("record_visit"), {
      disabled: !typed || Boolean(unplacedFinding()),
    }),
  );
}
