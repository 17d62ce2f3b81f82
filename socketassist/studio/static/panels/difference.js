import { h } from "../dom.js";
import { state } from "../store.js";
import { callout, fixed, folded, hint, signed, table } from "../widgets.js";

/** The figures behind the map of a change. It starts folded, so that the controls don't move as it is redone. */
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
    edits.length
      ? h(
          "ul.reasons",
          null,
          edits.map((words) => h("li", null, words)),
        )
      : hint("No edit differs."),
    h("p", null, `The volume has changed by ${signed(volume_change_percent)} %.`),
    table(["Girth at, mm", "Before", "Now", "Change"], girths.map(line)),
  ];
  return folded("What changed", figures ?? hint("Comparing…"));
}
