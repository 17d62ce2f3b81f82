// The shaping tools, and the line at the top of the 3D view that says what the pointer will do.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { useTool } from "../navigation.js";
import { act, show } from "../server.js";
import { isDesigning, isMarking, setUi, state, ui, unplacedFinding } from "../store.js";
import { landmarkToPlace, RADII_MM, TOOLS } from "../view3d/tools.js";
import { button, entries, iconButton, short, textBox } from "../widgets.js";

const DEPTHS_MM = [0.5, 5];

export function toolRail() {
  const tools = entries(TOOLS).map(([name, { label, key }]) => {
    const disabled = name === "trace" && !state.case.coloured;
    const title = disabled ? "This scan has no colour" : `${label} (${key})`;
    return h(
      "button",
      { "aria-pressed": ui.tool === name, title, disabled, onclick: () => useTool(name) },
      icon(name),
      label,
    );
  });
  return h(".floating.tools", { role: "toolbar", "aria-label": "Shaping tools" }, tools);
}

/** @param {string} label @param {"radius" | "depth"} name @param {number[]} range @param {number} step */
function brushSlider(label, name, [min, max], step) {
  /** @type {Handler} */
  const oninput = (event) => setUi({ [name]: Number(event.target.value) });
  return h(
    "label",
    label,
    h("input.slider", { type: "range", min, max, step, value: ui[name], oninput }),
    h("output", `${short(ui[name])} mm`),
  );
}

function lineChoices() {
  /** @param {Api.UseLineArguments["use"]} purpose */
  const use = (purpose) => async () => {
    const { reply, error } = await act("use_line", { use: purpose, depth: ui.outlineDepth });
    if (!error) show({ tool: "move", chosen: reply, tab: purpose === "trimline" ? "trimline" : "shape" });
  };
  const depth = textBox(ui.outlineDepth, {
    unit: "mm",
    "aria-label": "Depth",
    oninput: (event) => (ui.outlineDepth = event.target.value),
  });
  return h(
    ".floating.options",
    { key: "line" },
    depth,
    button("Relieve inside", use("relief")),
    button("Carve inside", use("carve")),
    h("span.divider"),
    button("Use as trimline", use("trimline")),
    iconButton("close", "Discard the line", () => act("draw", { points: [] })),
  );
}

function words() {
  const landmark = landmarkToPlace();
  if (landmark)
    return `Click the ${landmark.words} on the limb${landmark.position ? ", or drag its dot" : ""}.`;
  if (isMarking()) return "Drag a landmark to where you palpated it.";
  if (unplacedFinding()) return "Click the place on the limb.";
  if (isDesigning() && ui.tool === "move" && ui.tab === "trimline")
    return "Drag a point of the trimline. Drag anywhere else to turn.";
  return isDesigning() ? TOOLS[ui.tool].hint : "Drag to turn, and scroll to zoom.";
}

export function instruction() {
  const tool = isDesigning() ? TOOLS[ui.tool] : null;
  if (tool && state.line.length) return lineChoices();
  if (!tool?.brush) return h("p.instruction", words());
  const sliders = [
    brushSlider("Radius", "radius", RADII_MM, 1),
    tool.hasDepth && brushSlider("Depth", "depth", DEPTHS_MM, 0.5),
  ];
  return h(".floating.options", { key: "brush", title: tool.hint }, sliders);
}
