import { h } from "../dom.js";
import { formFields } from "../form.js";
import { length } from "../lengths.js";
import { goTo, openTab } from "../navigation.js";
import { act } from "../server.js";
import { state, toast, ui } from "../store.js";
import {
  bullets,
  button,
  counted,
  entries,
  folded,
  hint,
  iconButton,
  nextStep,
  panel,
  rounded,
  section,
  segments,
  table,
} from "../widgets.js";
import { controlRow, group, numberBox, reset } from "./controls.js";
import { differenceFigures } from "./difference.js";
import { flagSummary } from "./flags.js";
import { correcting } from "./inputs.js";
import { balancePanel, loadTab } from "./load.js";

/** @param {Api.Control["group"]} name */
const rows = (name) => group(name).map(controlRow);

/** @param {string} words @param {string} label @param {string} key */
function removable(words, label, key) {
  return h(
    ".row",
    h("span", words),
    iconButton("close", label, () => reset(key)),
  );
}

/** On a coloured scan: one click for all that is drawn on the skin. */
function inkOffer() {
  const follow = async () => {
    const { reply } = await act("follow_ink", {});
    if (typeof reply === "string") toast(reply);
  };
  return (
    state.case.coloured &&
    section(null, button("Use the inked trimline and areas", follow, { class: "wide" }))
  );
}

const FEW_AREAS = 4;

function shapeTab() {
  const strokes = state.case.strokes;
  const own = [
    rows("patches"),
    strokes > 0 && removable(counted(strokes, "brush stroke"), "Remove every stroke", "brush"),
  ];
  const shaping = (strokes > 0 || group("patches").length > 0) && section("Your own shaping", own);
  // Many inked areas would push the zones off the screen.
  const isLong = group("patches").filter(({ key }) => key.startsWith("outline.ink_")).length > FEW_AREAS;
  return [
    inkOffer(),
    !isLong && shaping,
    zoneSection("Carves", (depth) => depth > 0),
    zoneSection("Reliefs", (depth) => depth <= 0),
    isLong && shaping,
  ];
}

/**
 * By their usual depths, deepest first, so that a zone keeps its place while it is edited.
 * @param {string} title @param {(depth: number) => boolean} belongs
 */
function zoneSection(title, belongs) {
  /** @param {Api.Control} control */
  const middle = ({ usual }) => (usual ? (usual[0] + usual[1]) / 2 : 0);
  const zones = group("zones")
    .filter((zone) => belongs(middle(zone)))
    .sort((a, b) => Math.abs(middle(b)) - Math.abs(middle(a)));
  return zones.length > 0 && section([title, h("small.usual-key", "usual range")], zones.map(controlRow));
}

function girthTable() {
  const controls = Object.fromEntries(group("girths").map((control) => [control.key, control]));
  /** @param {string} measure @param {Api.GirthRow} level @param {"" | "ap_" | "ml_"} prefix */
  const cell = (measure, level, prefix) => {
    const control = controls[`${measure}_${level.below_mm}`];
    const tape = level[`tape_${prefix}mm`];
    const mould = level[`socket_${prefix}mm`]; // the control's own value has been rounded once already
    const unedited = state.length_unit === "mm" ? rounded(mould, 0) : mould;
    const box =
      control &&
      numberBox(
        { ...control, value: control.edited ? control.value : unedited },
        { unit: "", title: control.about, class: control.edited && "edited" },
        state.length_unit === "mm" ? undefined : length,
      );
    return [
      box,
      control?.edited &&
        length(mould) !== length(control.value) &&
        h("small.measured", `actual ${length(mould)}`),
      h("small", `limb ${length(level[`limb_${prefix}mm`])}`),
      tape && h("small", `tape ${length(tape)}`),
    ];
  };
  const lines = state.girths.map((level) => [
    length(level.below_mm),
    cell("girth", level, ""),
    cell("ap", level, "ap_"),
    cell("ml", level, "ml_"),
  ]);
  return [
    hint(
      `The mould's, at each level below the ${state.case.datum} (${state.length_unit}). Type a target, or empty a box to let it go.`,
    ),
    h(".girths", table(["Level", "Girth", "A-P", "M-L"], lines)),
    state.girths_above_brim && hint(state.girths_above_brim),
  ];
}

function sizeTab() {
  const overall = group("size").map((control) => [
    controlRow(control),
    control.key === "volume" && hint(control.about),
  ]);
  return [section("Overall", overall), section("Girths and widths", girthTable())];
}

function trimlineTab() {
  return [
    inkOffer(),
    state.case.drawn_trimline &&
      section(null, removable("It follows your line", "Go back to the proposed trimline", "drawn_trimline")),
    group("brim").length > 0 && section("Widths and angles", rows("brim")),
    section("Brim", rows("trimline")),
    folded("Each point", rows("trimline_points"), { open: ui.chosen?.startsWith("trimline.") }),
  ];
}

function styleTab() {
  const { style, recommended, reasons } = state;
  if (!style) return [];
  const fields = style.fields.filter(({ name }) => recommended || name !== "template"); // a copy has no style
  return [
    section(
      null,
      formFields(
        { ...style, fields },
        { send: correcting("set_style") },
        { Interface: hint(state.interface) },
      ),
      hint("Your edits are kept where the new style has their zones."),
    ),
    recommended &&
      section(
        "Suggested for this limb",
        h("p", h("strong", Object.fromEntries(style.fields[0].choices)[recommended] ?? recommended)),
        bullets(reasons),
      ),
  ];
}

/** @type {Record<typeof ui.tab, [string, () => Child]>} */
const TABS = {
  shape: ["Shape", shapeTab],
  size: ["Size", sizeTab],
  trimline: ["Trimline", trimlineTab],
  load: ["Load", loadTab],
  style: ["Style", styleTab],
};

export function designPanel() {
  if (state.balance) return balancePanel(state.balance);
  const tabs = h(
    ".tabs",
    segments(
      "Design",
      entries(TABS).map(([name, [label]]) => [name, label]),
      ui.tab,
      openTab,
    ),
  );
  return [
    tabs,
    panel(
      ui.tab,
      [differenceFigures(), TABS[ui.tab][1]()],
      flagSummary(),
      nextStep("Read the flags", () => goTo("flags")),
    ),
  ];
}
