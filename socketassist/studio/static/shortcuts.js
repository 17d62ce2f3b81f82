import { ask, isAsking } from "./dialog.js";
import { h } from "./dom.js";
import { chooseFiles } from "./files.js";
import { goTo, toggleLayer, toggleSection, toggleTheme, useTool } from "./navigation.js";
import { awaitPlace } from "./panels/visit.js";
import { act, show } from "./server.js";
import { isDesigning, redraw, STEPS, stage, state, toast, ui, unplacedFinding } from "./store.js";
import { giveUpRefused } from "./typing.js";
import { turnTo, VIEWS } from "./view3d/camera.js";
import { resizeBrush, TOOLS } from "./view3d/tools.js";
import { entries } from "./widgets.js";

const always = () => true;
const inCase = () => stage() === "case";
const nextStep = () =>
  /** @type {HTMLElement | null} */ (document.querySelector("#panel footer .primary"))?.click();

function putDown() {
  if (isDesigning() && state.line.length) act("draw", { points: [] });
  else if (unplacedFinding()) awaitPlace(null);
  else show({ tool: "move", chosen: null });
}

/** @typedef {[key: string, words: string, action: () => void, applies: () => boolean]} Shortcut */

/** @type {Shortcut[]} */
const STEP_KEYS = entries(STEPS).map(([step, { label }], at) => [
  `${at + 1}`,
  label,
  () => goTo(step),
  inCase,
]);
/** @type {Shortcut[]} */
const TOOL_KEYS = entries(TOOLS).map(([name, { key, label }]) => [
  key,
  label,
  () => useTool(name),
  () => isDesigning() && (name !== "trace" || state.case.coloured),
]);
/** @type {Shortcut[]} */
const VIEW_KEYS = entries(VIEWS).map(([name, { key }]) => [key, name, () => turnTo(name), always]);

/** @type {Record<string, Shortcut[]>} */
const GROUPS = {
  Case: [
    ...STEP_KEYS,
    ["N", "Next step", nextStep, inCase],
    ["Ctrl+Z", "Undo", () => act("undo", {}), inCase],
    ["Ctrl+Y", "Redo", () => act("redo", {}), inCase],
    [
      "Ctrl+S",
      "Is it saved?",
      () =>
        toast(
          state.history.save_problem || "Every change is saved as it is made.",
          state.history.save_problem ? "error" : "note",
        ),
      inCase,
    ],
    ["Ctrl+O", "Open", () => chooseFiles(), always],
  ],
  Shaping: [
    ...TOOL_KEYS,
    ["[", "Smaller brush", () => resizeBrush(-2), isDesigning],
    ["]", "Larger brush", () => resizeBrush(2), isDesigning],
    ["Escape", "Put down", putDown, inCase],
  ],
  View: [
    ...VIEW_KEYS,
    ["X", "Section", toggleSection, inCase],
    ["K", "Bones", () => toggleLayer("bones"), inCase],
    ["G", "Light or dark", toggleTheme, always],
    ["?", "This list", showHelp, always],
  ],
};

export function showHelp() {
  /** @param {Shortcut} shortcut */
  const line = ([key, words]) => h("li", words, h("kbd", key));
  const groups = entries(GROUPS).map(([title, keys]) =>
    h("section", h("h2", title), h("ul", keys.map(line))),
  );
  const mouse =
    "Drag to turn, Shift+drag to pan, and scroll to zoom. While a brush is in hand, drag beside the socket or with the right button to turn.";
  ask("Keyboard and mouse", [h(".shortcuts", groups), h("p.hint", mouse)], {}, { dismiss: "Close" });
}

/** @param {KeyboardEvent} event */
function pressed(event) {
  if (!event.ctrlKey && !event.metaKey) return event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const keys = `Ctrl+${event.shiftKey ? "Shift+" : ""}${event.key.toUpperCase()}`;
  return keys === "Ctrl+Shift+Z" ? "Ctrl+Y" : keys;
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (isAsking() || event.altKey || !event.key || ui.dragging) return;
    const keys = pressed(event);
    if (keys === "Escape") giveUpRefused();
    const [, , action, applies] =
      Object.values(GROUPS)
        .flat()
        .find(([key]) => key === keys) ?? [];
    if (!applies?.()) return;
    if (
      event.target instanceof HTMLElement &&
      event.target.matches("input:not([type=range], [type=checkbox]), textarea, select")
    ) {
      const undoes = keys === "Ctrl+Z" || keys === "Ctrl+Y";
      if (!keys.startsWith("Ctrl+") || (undoes && event.target.beingTyped)) return;
      event.target.blur(); // what was typed is sent first
    }
    event.preventDefault();
    action?.();
    redraw();
  });
}
