// What lies over the 3D view: the standard views, the layers, the legend and the section.

import { h } from "../dom.js";
import { colourBy, toggleLayer, toggleSection } from "../navigation.js";
import { strengthHint } from "../panels/strength.js";
import { show } from "../server.js";
import { has3d, isDesigning, layers, look, stage, state, ui } from "../store.js";
import { turnTo, VIEWS } from "../view3d/camera.js";
import { entries, hint, iconButton, select, short } from "../widgets.js";
import { sectionCard } from "./section.js";
import { instruction, toolRail } from "./toolbars.js";

const LAYERS = {
  scan: "Scan",
  bones: "Bones",
  mould: "Mould",
  shell: "Shell",
  plumb_lines: "Plumb lines",
  landmarks: "Landmarks",
};
const COLOURINGS = {
  rectification: "Rectification",
  tissue: "Tissue over bone",
  pressure: "Pressure",
  strength: "Strength",
  change: "Change",
  ink: "Scan's colour",
  plain: "Plain",
};

function viewButtons() {
  const named = stage() === "case" ? entries(VIEWS).filter(([name]) => name !== "Reset") : []; // until it is fitted, its front isn't known
  const buttons = named.map(([name, { key }]) =>
    h("button", { title: `${name} view (${key})`, onclick: () => turnTo(name) }, name),
  );
  return h(
    ".floating.views",
    { role: "group", "aria-label": "Views" },
    buttons,
    iconButton("reset", "Reset the view", () => turnTo("Reset")),
  );
}

/** A limb from measures has only its estimated skin. @param {string} layer @param {string} label */
const named = (layer, label) => (layer === "scan" && state.case?.has_scan === false ? "Limb" : label);

function layerButtons() {
  /** @param {string} label @param {boolean} on @param {Handler} onclick */
  const chip = (label, on, onclick) => h("button", { "aria-pressed": on, onclick }, label);
  const offered = entries(LAYERS).filter(([layer]) => layer !== "bones" || state.case.has_bones);
  return h(
    ".floating.layers",
    { role: "group", "aria-label": "Layers" },
    offered.map(([layer, label]) =>
      chip(named(layer, label), layers().includes(layer), () => toggleLayer(layer)),
    ),
    h("span.divider"),
    chip("Section", ui.section !== null, toggleSection),
  );
}

/** @param {Api.Legend} legend */
function scale({ unit, ends, range: [low, high], ramp }) {
  const gradient = `background: linear-gradient(to right, ${ramp.map((colour) => `rgb(${colour})`)})`;
  const ticks = [low, (low + high) / 2, high].map((value) => h("span", short(value)));
  return [
    h(".ramp", { style: gradient }),
    h(".ticks", ticks),
    h(".ticks.ends", h("span", ends[0]), h("span", unit), h("span", ends[1])),
  ];
}

function comparison() {
  const { numbers, number: open, balanced } = state.case;
  /** @type {[View["compare"], string][]} */
  const choices = [["proposal", "From the first proposal"]];
  if (balanced) choices.push(["balance", "From before Balance"]);
  for (const number of numbers) if (number !== open) choices.push([number, `From version ${number}`]);
  const chosen = choices.some(([compare]) => compare === ui.compare) ? ui.compare : "proposal";
  return [
    select(choices, chosen, (compare) => show({ compare }), { "aria-label": "Compare with" }),
    state.difference_error && hint(state.difference_error),
  ];
}

function legend() {
  const { colouring } = look();
  /** @type {Record<string, boolean>} */
  const absent = {
    ink: !state.case.coloured,
    tissue: !state.case.has_bones,
    strength: !state.case.has_test_loads,
  };
  const choices = entries(COLOURINGS).filter(([name]) => !absent[name]);
  const noLoad = state.case.has_weight ? state.load?.error : "Give the patient's weight under Design, Load.";
  return h(
    ".floating.legend",
    select(choices, colouring, colourBy, { "aria-label": "Colour by" }),
    colouring === "change" && comparison(),
    state.legend && scale(state.legend),
    colouring === "pressure" && hint(state.load?.figures?.caveat ?? noLoad),
    colouring === "strength" && hint(strengthHint()),
  );
}

export function overlays() {
  if (!has3d()) return [];
  const inCase = stage() === "case";
  const underWay = state.under_way[0];
  return [
    h(".top", instruction(), viewButtons()),
    isDesigning() && toolRail(),
    inCase && layerButtons(),
    inCase && layers().includes("mould") && legend(),
    state.section && ui.section !== null && sectionCard(state.section),
    underWay &&
      !ui.dragging &&
      h(".floating.under-way", { role: "status" }, h("span.spinner"), `${underWay}…`),
    h("p.no-3d", "This browser can't draw in 3D. Turn on its hardware acceleration, or try another."),
  ];
}
