// `state` is the server's, and is the same in every tab. `ui` is only how this tab looks at it.

/** @type {Record<View["step"], {label: string} & Pick<View, "layers" | "colouring">>} */
export const STEPS = {
  landmarks: { label: "Landmarks", layers: ["scan", "landmarks"], colouring: "rectification" },
  design: { label: "Design", layers: ["mould"], colouring: "rectification" },
  flags: { label: "Flags", layers: ["mould"], colouring: "rectification" },
  make: { label: "Make", layers: ["shell", "plumb_lines"], colouring: "rectification" },
  fitting: { label: "Fitting", layers: ["scan"], colouring: "rectification" },
};

/** Which of its fields are there depends on `stage()`. */
export const state = /** @type {Api.PatientsState & Api.PatientState & Api.CaseState} */ ({});

/** The view that a newly opened case or scan starts with. */
const firstView = () => ({
  looks: structuredClone(STEPS),
  step: /** @type {View["step"]} */ ("landmarks"),
  tab: /** @type {"shape" | "size" | "trimline" | "load" | "style"} */ ("shape"),
  colouringBeforeLoad: /** @type {View["colouring"] | null} */ (null),
  tool: /** @type {Api.BrushArguments["kind"] | "move" | "draw" | "trace"} */ ("move"),
  chosen: /** @type {string | null} */ (null),
  unfolded: /** @type {string | null} */ (null), // the control whose place and size are shown
  section: /** @type {number | null} */ (null),
  loadCase: /** @type {string | null} */ (null),
  drawing: /** @type {Vector[] | null} */ (null),
  compare: /** @type {View["compare"]} */ ("proposal"),
  ticks: /** @type {Record<string, boolean>} */ ({}),
  search: "",
  radius: 15,
  depth: 1,
  outlineDepth: "3",
  dragging: false,
  anotherVisit: false,
  changeFigures: false,
});

export const ui = {
  ...firstView(),
  opened: -1,
  connected: true,
  paused: true,
  unsent: new Map(),
  toast: /** @type {{message: string, kind: "note" | "error"} | null} */ (null),
};

/** @param {number} opened */
export const resetView = (opened) => Object.assign(ui, firstView(), { opened });

// A reload comes back to the same view. None of these says anything of a patient: a tick's name is a keyed hash.
const REMEMBERED = /** @type {const} */ ([
  "opened",
  "step",
  "looks",
  "tab",
  "colouringBeforeLoad",
  "section",
  "compare",
  "loadCase",
  "radius",
  "depth",
  "ticks",
]);
Object.assign(ui, JSON.parse(sessionStorage.getItem(location.pathname) ?? "{}"));
addEventListener("pagehide", () => {
  const remembered = Object.fromEntries(REMEMBERED.map((name) => [name, ui[name]]));
  sessionStorage.setItem(location.pathname, JSON.stringify(remembered));
});

export const stage = () => state.session?.stage;
export const has3d = () => ["details", "marking", "case"].includes(stage());
export const look = () => ui.looks[ui.step];
export const isMarking = () => stage() === "marking" || (stage() === "case" && ui.step === "landmarks");
export const isDesigning = () => stage() === "case" && ui.step === "design";

/** Ink is on the skin, so tracing shows the scan alone. @returns {View["layers"]} */
export function layers() {
  if (stage() !== "case") return ["scan", "landmarks"];
  return ui.tool === "trace" ? ["scan"] : look().layers;
}

/** @returns {View} */
export function view() {
  return {
    step: ui.step,
    layers: layers(),
    colouring: look().colouring,
    section_mm: ui.section,
    compare: ui.compare,
    change_figures: ui.changeFigures,
    load_case: ui.loadCase,
    ticks: ui.ticks,
    search: ui.search,
    paused: ui.paused,
    dragging: ui.dragging,
  };
}

/**
 * A value that is on its way to the server shows at once, in place of the `confirmed` one.
 * @type {<Value>(name: string, confirmed: Value) => Value}
 */
export const shown = (name, confirmed) => (ui.unsent.has(name) ? ui.unsent.get(name) : confirmed);

/** The kind of the finding that waits for its place, while its form is in view. */
export const unplacedFinding = () =>
  stage() === "case" && ui.step === "fitting" ? shown("unplaced", state.fitting?.unplaced ?? null) : null;

let draw = () => {};
let scheduled = false;

/** @param {() => void} listener */
export const onRedraw = (listener) => (draw = listener);

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    draw();
  });
}

/** Change something that the server needn't hear of. @param {Partial<typeof ui>} changes */
export function setUi(changes) {
  Object.assign(ui, changes);
  redraw();
}

const TOAST_MS = { note: 4000, error: 12000 };

/** @param {string} message @param {"note" | "error"} kind */
export function toast(message, kind = "note") {
  const mine = { message, kind };
  ui.toast = mine;
  setTimeout(() => ui.toast === mine && setUi({ toast: null }), TOAST_MS[kind]);
  redraw();
}
