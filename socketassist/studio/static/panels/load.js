// The load estimate's figures. After an edit a first answer stands in for them, so they are never stale.

import { h } from "../dom.js";
import { input } from "../form.js";
import { colourBy, compareWith } from "../navigation.js";
import { act, run, show } from "../server.js";
import { look, state, toast, ui } from "../store.js";
import {
  button,
  callout,
  counted,
  fixed,
  hint,
  panel,
  primary,
  row,
  section,
  select,
  table,
} from "../widgets.js";
import { changeList, decided } from "./changes.js";
import { correcting } from "./inputs.js";

/** @param {number[]} range */
const span = ([low, high], digits = 0) => `${fixed(low, digits)} to ${fixed(high, digits)}`;

async function balance() {
  const { reply, error } = await run("propose_balance", { load_case: ui.loadCase });
  if (!error && !reply) toast("No change within the usual ranges would help.");
}

/** @param {Api.Revision} proposed */
export function balancePanel({ changes, conflicts, alerts, advice }) {
  const { take, leave } = decided(changes);
  const apply = async () => {
    const { error } = await act("apply_balance", { take, leave });
    if (!error) compareWith("balance", { changeFigures: true });
  };
  return panel(
    "balance",
    [
      h("h1", "Balance the load"),
      hint("These depths would take load off the bones. Nothing has changed yet."),
      conflicts.map((words) => callout("warning", words)),
      changeList(changes),
      alerts.map((words) => callout("alert", words)),
      advice.map((words) => callout("info", words)),
    ],
    button("Leave them all", () => act("apply_balance", { take: [], leave: [...take, ...leave] })),
    primary(`Take ${counted(take.length, "change")}`, apply, { disabled: take.length === 0 }),
  );
}

/** @param {Record<string, Api.ZoneLoad | Api.ZonePreview>} zones @param {Api.LoadFigures | null} [known] */
function figures(zones, known) {
  /** @param {string} value @param {string} words */
  const stat = (value, words) => h("div", h("strong", value), h("small", words));
  /** @param {Api.ZoneLoad | Api.ZonePreview} zone */
  const line = (zone) => [
    [zone.label, zone.over_bone && h("span.pill", "bone")],
    h("strong", fixed(zone.peak_kpa, 0)),
    "peak_range_kpa" in zone ? span(zone.peak_range_kpa) : "…",
  ];
  const worstFirst = Object.values(zones).sort((a, b) => b.peak_kpa - a.peak_kpa);
  return [
    h(
      ".stats",
      known
        ? stat(`${fixed(known.sink_mm)} mm`, `sinking (${span(known.sink_range_mm, 1)})`)
        : stat("…", "sinking"),
      stat(known ? `${fixed(100 * known.end_share, 0)} %` : "…", "of the load on the end"),
    ),
    section(
      null,
      button("Balance the load", balance, { class: "wide", disabled: Boolean(state.job) }),
      hint("Suggests depths, within their usual ranges, that take load off the bones."),
    ),
    section(
      null,
      table(["Peak pressure", "kPa", "Range"], worstFirst.map(line)),
      hint(known?.caveat ?? "A first answer, which is being refined."),
    ),
  ];
}

export function loadTab() {
  const weight = state.case.has_weight;
  const { cases = [], figures: known, preview, error } = state.load ?? {};
  const zones = known?.zones ?? preview;
  const weightField = state.inputs?.patient.fields.find(({ name }) => name === "weight_kg");
  const waiting =
    look().colouring === "pressure"
      ? hint("Estimating…")
      : button("Show the pressure", () => colourBy("pressure"), { class: "wide" });
  return [
    section(
      null,
      weightField && row(weightField.label, input(weightField, { send: correcting("set_patient") })),
      cases.length > 0 &&
        row(
          "Load",
          select(cases, ui.loadCase ?? cases[0][0], (loadCase) => show({ loadCase })),
        ),
    ),
    !weight
      ? hint("Give the weight to see where this socket is likely to press.")
      : error
        ? callout("warning", error)
        : zones
          ? figures(zones, known)
          : waiting,
  ];
}
