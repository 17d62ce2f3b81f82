import { ask, isAsking } from "./dialog.js";
import { h } from "./dom.js";
import { chooseFiles, save } from "./files.js";
import { goTo, toggleLayer, toggleSection, toggleTheme, useTool } from "./navigation.js";
import { act, draft, keepDraft, show } from "./server.js";
import { STEPS, isDesigning, redraw, stage, state, ui } from "./store.js";
import { VIEWS, turnTo } from "./view3d/camera.js";
import { TOOLS, resizeBrush } from "./view3d/tools.js";

const always = () => true;
const inCase = () => stage() === "case";
const nextStep = () => document.querySelector("#panel > footer .primary")?.click();

function putDown() {
  if (draft("line")) keepDraft("line", null);
  else show({ tool: "move", chosen: null, findingKind: null });
}

function toolKey([name, tool]) {
  return [
    tool.key,
    tool.label,
    () => useTool(name),
    () => isDesigning() && (name !== "trace" || state.case.coloured),
  ];
}

// Each is its key, its words, what it does and when it applies.
const GROUPS = {
  Case: [
    ...Object.entries(STEPS).map(([step, { label }], index) => [
      `${index + 1}`,
      label,
      () => goTo(step),
      inCase,
    ]),
    ["N", "Next step", nextStep, inCase],
    ["Ctrl+Z", "Undo", () => act("undo"), inCase],
    ["Ctrl+Y", "Redo", () => act("redo"), inCase],
    ["Ctrl+S", "Save", () => save(), inCase],
    ["Ctrl+Shift+S", "Save as", () => save({ elsewhere: true }), inCase],
    ["Ctrl+O", "Open", () => chooseFiles(), always],
  ],
  Shaping: [
    ...Object.entries(TOOLS).map(toolKey),
    ["[", "Smaller brush", () => resizeBrush(-2), isDesigning],
    ["]", "Larger brush", () => resizeBrush(2), isDesigning],
    ["Escape", "Put down", putDown, inCase],
  ],
  View: [
    ...Object.entries(VIEWS).map(([name, { key }]) => [key, name, () => turnTo(name), always]),
    ["X", "Section", toggleSection, inCase],
    ["K", "Bones", () => toggleLayer("bones"), inCase],
    ["G", "Light or dark", toggleTheme, always],
    ["?", "This list", showHelp, always],
  ],
};

export function showHelp() {
  const line = ([key, words]) => h("li", null, words, h("kbd", null, key));
  const groups = Object.entries(GROUPS).map(([title, keys]) =>
    h("section", null, h("h2", null, title), h("ul", null, keys.map(line))),
  );
  const mouse =
    "Drag to turn, Shift+drag to pan, and scroll to zoom. While a brush is in hand, drag beside the socket or with the right button to turn.";
  ask("Keyboard and mouse", [h(".shortcuts", null, groups), h("p.hint", null, mouse)], {}, "Close");
}

function pressed(event) {
  if (!event.ctrlKey && !event.metaKey) return event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const keys = `Ctrl+${event.shiftKey ? "Shift+" : ""}${event.key.toUpperCase()}`;
  return keys === "Ctrl+Shift+Z" ? "Ctrl+Y" : keys;
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (isAsking() || event.altKey || !event.key || ui.dragging) return;
    const keys = pressed(event);
    const [, , action, applies] =
      Object.values(GROUPS)
        .flat()
        .find(([key]) => key === keys) ?? [];
    if (!applies?.()) return;
    if (event.target.matches("input[type=text], textarea, select")) {
      const undoes = keys === "Ctrl+Z" || keys === "Ctrl+Y";
      if (!keys.startsWith("Ctrl+") || (undoes && event.target.beingTyped)) return;
      event.target.blur(); // what was typed is sent first
    }
    event.preventDefault();
    action();
    redraw();
  });
}
