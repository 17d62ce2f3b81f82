// The strength estimate of the shell as it is built.

import { colourBy } from "../navigation.js";
import { look, state } from "../store.js";
import { button, hint, section, table } from "../widgets.js";

/** How to read the colours, with the caveat, or why there is no estimate. */
export const strengthHint = () =>
  state.case.has_weight
    ? state.strength &&
      `The base is coloured on the end of the mould. ${state.strength.verdict} ${state.strength.caveat}`
    : "For an estimate of strength, give the patient's weight under Design, Load.";

export function strengthSection() {
  const { strength } = state;
  if (!state.case.has_test_loads) return null;
  if (!strength) return !state.case.has_weight && section("Strength", hint(strengthHint()));
  const shown = look().colouring === "strength" && look().layers.includes("mould");
  return section(
    "Strength",
    table(["Test", "Load", "Safety factor"], strength.rows),
    hint(`${strength.verdict} ${strength.caveat}`),
    !shown && button("Show where it works hardest", () => colourBy("strength"), { class: "wide" }),
  );
}
