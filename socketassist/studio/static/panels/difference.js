import { h } from "../dom.js";
import { show } from "../server.js";
import { state, ui } from "../store.js";
import { callout, fixed, folded, hint, section, signed, table } from "../widgets.js";

const listed = (lines) =>
  h(
    "ul.reasons",
    null,
    lines.map((words) => h("li", null, words)),
  );

function loadChange({ load, load_pending }) {
  if (load) return section("Load", listed(load.changes), hint(load.caveat));
  return load_pending && section("Load", hint("Estimating…"));
}

/** The figures behind the map of a change. Folded, they don't move the controls as they are redone. */
export function differenceFigures() {
  if (!state.difference) return false;
  const { edits, volume_change_percent, girths, doubts } = state.difference;
  const line = ([below, before, after]) => [
    fixed(below, 0),
    fixed(before, 0),
    fixed(after, 0),
    signed(after - before),
  ];
  const figures = edits && [
    doubts.map((words) => callout("warning", words)),
    edits.length ? listed(edits) : hint("No edit differs."),
    h("p", null, `The volume has changed by ${signed(volume_change_percent)} %.`),
    table(["Girth at, mm", "Before", "Now", "Change"], girths.map(line)),
    loadChange(state.difference),
  ];
  const ontoggle = (event) => show({ changeFigures: event.target.open });
  return folded("What changed", figures ?? hint("Comparing…"), { open: ui.changeFigures, ontoggle });
}
