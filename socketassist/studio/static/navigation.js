// Changing what this tab shows.

import { ask, IN_QUESTION } from "./dialog.js";
import { h } from "./dom.js";
import { act, run, show } from "./server.js";
import { look, redraw, state, ui } from "./store.js";
import { giveUpRefused } from "./typing.js";

const FIRST_SECTION_MM = 25;

/** @type {Record<string, typeof ui.tab>} The tabs that hold the groups of controls, but for Shape's. */
const TAB_OF = {
  size: "size",
  girths: "size",
  brim: "trimline",
  trimline: "trimline",
  trimline_points: "trimline",
};

/** The user's own move to a step, which leaves the notice of outdated files behind. @param {View["step"]} step */
export function goTo(step) {
  const { outdated_files, outdated_order } = state.history;
  if (step !== ui.step && outdated_files && !outdated_order) act("dismiss_outdated_files", {});
  return showStep(step);
}

/** Going from a flag to the design chooses the control that the flag is about. @param {View["step"]} step */
export async function showStep(step) {
  const flag = step === "design" ? state.flags.find(({ key }) => key === ui.chosen) : null;
  const control = state.controls.find(({ key }) => key === flag?.control);
  const tab = control ? (TAB_OF[control.group] ?? "shape") : ui.tab;
  if (tab !== "load") giveColouringBack();
  await show({ step, tab, tool: "move", chosen: control?.key ?? null });
  if (control) document.querySelector("#panel .chosen")?.scrollIntoView({ block: "center" });
}

/** Show the design coloured by its change from another. @param {View["compare"]} compare */
export function compareWith(compare, { changeFigures = false } = {}) {
  Object.assign(ui.looks.design, { colouring: "change", layers: ["mould"] });
  Object.assign(ui, { compare, tab: "shape", changeFigures, colouringBeforeLoad: null });
  showStep("design");
}

/** Close what is open, and go to a patient's page or to all the patients. @param {string | null} patient */
export async function leaveFor(patient) {
  giveUpRefused();
  const { error } = await run("show_patient", { patient }, { expected: ({ code }) => code === "not_saved" });
  if (error?.code !== "not_saved") return;
  const body = h("p", `The work on ${state.session.name} can't be kept anywhere. ${error.message}`);
  const choices = { "Give up that work": () => run("show_patient", { patient, discard: true }, IN_QUESTION) };
  ask("Close without saving?", body, choices, { dangerous: true, dismiss: "Stay" });
}

export const toggleSection = () => show({ section: ui.section === null ? FIRST_SECTION_MM : null });

/** @param {typeof ui.tool} tool */
export function useTool(tool) {
  if (tool !== "move" && !look().layers.some((layer) => layer === "mould" || layer === "scan"))
    look().layers.push("mould");
  show({ tool, chosen: null });
}

/** @param {View["layers"][number]} layer */
export function toggleLayer(layer) {
  const others = look().layers.filter((other) => other !== layer);
  look().layers = others.length < look().layers.length ? others : [...others, layer];
  show({ tool: ui.tool === "trace" ? "move" : ui.tool });
}

/** @param {View["colouring"]} colouring */
function paint(colouring) {
  look().colouring = colouring;
  if (!look().layers.includes("mould")) look().layers = ["mould"];
}

/** A colouring that was chosen stays from tab to tab. @param {View["colouring"]} colouring */
export function colourBy(colouring) {
  paint(colouring);
  show({ colouringBeforeLoad: ui.step === "design" ? null : ui.colouringBeforeLoad });
}

/** Load's figures come with the pressure, so it shows that while it is open. @param {typeof ui.tab} tab */
export function openTab(tab) {
  if (tab === "load") {
    ui.colouringBeforeLoad ??= look().colouring;
    paint("pressure");
  } else giveColouringBack();
  show({ tab, chosen: null });
}

function giveColouringBack() {
  ui.looks.design.colouring = ui.colouringBeforeLoad ?? ui.looks.design.colouring;
  ui.colouringBeforeLoad = null;
}

export function applyTheme(theme = localStorage.getItem("theme")) {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.documentElement.dataset.theme = theme ?? system;
}

export function toggleTheme() {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
  redraw();
}
