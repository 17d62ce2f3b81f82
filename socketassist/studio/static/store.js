// `state` is the server's, and is the same in every tab. `ui` is only how this tab looks at it.

export const STEPS = {
  landmarks: { label: "Landmarks", layers: ["scan", "landmarks"], colouring: "rectification" },
  design: { label: "Design", layers: ["mould"], colouring: "rectification" },
  flags: { label: "Flags", layers: ["mould"], colouring: "rectification" },
  make: { label: "Make", layers: ["shell", "plumb_lines"], colouring: "rectification" },
  fitting: { label: "Fitting", layers: ["scan"], colouring: "rectification" },
};

export const state = {};
export const ui = { connected: true, unsent: new Map(), toast: null, opened: null };

// A reload comes back to the same view. None of these says anything of a patient.
const REMEMBERED = ["opened", "step", "looks", "tab", "section", "compare", "loadCase", "radius", "depth"];

/** The view that a newly opened case or scan starts with. */
export function resetView(opened) {
  const looks = structuredClone(STEPS);
  Object.assign(ui, { opened, looks, step: "landmarks", tab: "shape", tool: "move", chosen: null });
  Object.assign(ui, { section: null, compare: 0, loadCase: null, radius: 15, depth: 1, dragging: false });
  Object.assign(ui, { outlineDepth: "3", findingKind: null, folder: null, anotherVisit: false });
  Object.assign(ui, { changeFigures: false });
}

resetView(null);
Object.assign(ui, JSON.parse(sessionStorage.getItem(location.pathname)));
addEventListener("pagehide", () => {
  const remembered = Object.fromEntries(REMEMBERED.map((name) => [name, ui[name]]));
  sessionStorage.setItem(location.pathname, JSON.stringify(remembered));
});

export const stage = () => state.session?.stage;
export const look = () => ui.looks[ui.step];
export const isMarking = () => stage() === "marking" || (stage() === "case" && ui.step === "landmarks");
export const isDesigning = () => stage() === "case" && ui.step === "design";

/** Ink is on the skin, so tracing shows the scan alone. */
export function layers() {
  if (stage() !== "case") return ["scan", "landmarks"];
  return ui.tool === "trace" ? ["scan"] : look().layers;
}

/** As view.py has it. */
export function view() {
  return {
    step: ui.step,
    layers: layers(),
    colouring: look().colouring,
    section_mm: ui.section,
    compare: ui.compare,
    change_figures: ui.changeFigures,
    load_case: ui.loadCase,
    dragging: ui.dragging,
  };
}

/** A value that is on its way to the server shows at once, in place of the `confirmed` one. */
export const shown = (name, confirmed) => (ui.unsent.has(name) ? ui.unsent.get(name) : confirmed);

const listeners = [];
let scheduled = false;

export const onRedraw = (listener) => listeners.push(listener);

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    listeners.forEach((listener) => listener());
  });
}

/** Change something that the server needn't hear of. */
export function setUi(changes) {
  Object.assign(ui, changes);
  redraw();
}

const TOAST_MS = { note: 4000, error: 12000 };

export function toast(message, kind = "note") {
  const mine = (ui.toast = { message, kind });
  setTimeout(() => ui.toast === mine && setUi({ toast: null }), TOAST_MS[kind]);
  redraw();
}
