// The form for one fitting.

import { h } from "../dom.js";
import { formFields } from "../form.js";
import { act } from "../server.js";
import { state, unplacedFinding } from "../store.js";
import { choose } from "../view3d/markers.js";
import { hint, iconButton, link, section, select } from "../widgets.js";

/** @param {string | null} kind A finding that is to wait for its place. None leaves it out. */
export const awaitPlace = (kind) =>
  act("await_place", { version: state.case.number, kind }, { replaces: "unplaced", value: kind });

/** @param {Omit<Api.AddFindingArguments, "version">} finding */
export function addFinding(finding) {
  act("add_finding", { version: state.case.number, ...finding });
  awaitPlace(null); // which shows at once, so that a double click adds one finding
}

/** @param {Api.FindingKind} kind */
function kindButton({ kind, label, has_place }) {
  const onclick = () =>
    has_place ? awaitPlace(unplacedFinding() === kind ? null : kind) : addFinding({ kind });
  const isWaiting = unplacedFinding() === kind;
  // One that has no place yet would be lost to the next.
  const disabled = Boolean(unplacedFinding()) && !isWaiting;
  return h(
    "button",
    { "aria-pressed": isWaiting, disabled, onclick },
    isWaiting ? `${label}: where?` : label,
  );
}

/** @param {Api.Fitting} fitting */
function placeChoices({ kinds, places }) {
  const kind = unplacedFinding() ?? "";
  const needs_place = kinds.some((each) => each.kind === kind && each.needs_place);
  const named = select([["", "Or choose a place…"], ...places], "", (place) => addFinding({ kind, place }), {
    "aria-label": "Place",
  });
  return h(
    ".where",
    h("strong", "Click the place on the limb"),
    named,
    !needs_place && link("It is the whole socket", () => addFinding({ kind })),
    link("Leave this finding out", () => awaitPlace(null)),
  );
}

/** @param {Api.PlacedFinding} finding @param {number} index */
function findingRow({ words, position }, index) {
  const remove = () => act("remove_finding", { version: state.case.number, index });
  const name = h(
    "button",
    { onclick: () => choose(`finding ${index}`, position) },
    h("span.count", index + 1),
    words,
  );
  return h("li.finding", name, iconButton("close", `Remove: ${words}`, remove));
}

/** @param {Api.Fitting} fitting */
export function visitForm(fitting) {
  const { form, kinds, drafted, intended_ply } = fitting;
  const version = state.case.number;
  /** @type {import("../form.js").Send} */
  const keep = (texts) =>
    act("type_visit", { version, texts }, { replaces: `visit ${version} ${Object.keys(texts)}` });
  return [
    section(
      "What did you find?",
      h(".chips", kinds.map(kindButton)),
      unplacedFinding() && placeChoices(fitting),
      drafted.length > 0 && h("ul.list", drafted.map(findingRow)),
    ),
    section(
      null,
      hint(
        h("strong", `It is meant for ${intended_ply ? `${intended_ply} ply of` : "no"} socks. `),
        `Interface: ${state.interface}`,
      ),
      formFields(form, { keep }),
    ),
  ];
}
