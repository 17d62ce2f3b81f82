// What a press on the limb does. One beside it, or with another button, turns the view.

import { addFinding } from "../panels/visit.js";
import { act, draft, keepDraft, run, show } from "../server.js";
import { isDesigning, isMarking, setUi, stage, state, ui } from "../store.js";
import { canvas, pixelsPerUnit } from "./camera.js";
import { pick } from "./layers.js";
import { placeLandmark } from "./markers.js";
import { trackDrag } from "./pointer.js";

export const TOOLS = {
  move: { key: "V", label: "Move", hint: "Drag a dot to move its zone. Drag anywhere else to turn." },
  carve: { key: "C", label: "Carve", hint: "Paint to press in.", brush: true, hasDepth: true },
  relieve: { key: "R", label: "Relieve", hint: "Paint to make room.", brush: true, hasDepth: true },
  smooth: { key: "S", label: "Smooth", hint: "Paint to even out the wall.", brush: true },
  erase: { key: "E", label: "Erase", hint: "Paint to take back earlier strokes.", brush: true },
  draw: { key: "D", label: "Draw", hint: "Draw round a place to carve or relieve, or along a new trimline." },
  trace: { key: "T", label: "Trace ink", hint: "Click a line that is inked on the skin." },
};
export const RADII_MM = [5, 45];
const POINT_STEP_MM = 2;
const CARRY_ON_MM = 15; // a line that starts this near the last one's end continues it, for going round the limb

const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

export function resizeBrush(change) {
  ui.radius = Math.min(Math.max(ui.radius + change, RADII_MM[0]), RADII_MM[1]);
  moveCursor();
}

/** Calls `grew` with the points so far, each time that there is one more. */
function trackLine(press, points, options, grew, end) {
  const move = (x, y) => {
    const at = pick(x, y, options);
    if (at && apart(at, points.at(-1)) > POINT_STEP_MM) grew((points = [...points, at]));
  };
  grew(points);
  trackDrag(press, { move, end: () => end(points) });
}

function paint(press, start) {
  const gesture = crypto.randomUUID();
  const stroke = { kind: ui.tool, radius_mm: ui.radius, depth_mm: ui.depth, gesture };
  ui.dragging = true;
  trackLine(
    press,
    [start],
    {},
    (points) => act("brush", { ...stroke, points }, { replaces: gesture }),
    () => show({ dragging: false }),
  );
}

function draw(press, start) {
  const earlier = draft("line") ?? [];
  const points = earlier.length && apart(earlier.at(-1), start) < CARRY_ON_MM ? [...earlier, start] : [start];
  const finish = (line) => {
    ui.drawing = null;
    keepDraft("line", line.length > 2 ? line : null);
  };
  trackLine(press, points, { aboveBrim: true }, (line) => setUi({ drawing: line }), finish);
}

/** The landmark that a click would place: the chosen one, or else the next that a refusal asked for. */
export function landmarkToPlace() {
  const landmarks = isMarking() ? state.landmarks : [];
  return (
    landmarks.find(({ name }) => name === ui.chosen) ??
    landmarks.find(({ needed, position }) => needed && !position)
  );
}

function clickAction() {
  const landmark = landmarkToPlace();
  if (landmark) return (at) => placeLandmark(landmark.name, at);
  if (isDesigning() && ui.tool === "trace") return (near) => run("trace", { near });
  if (stage() === "case" && ui.step === "fitting" && ui.findingKind)
    return (position) => addFinding({ kind: ui.findingKind, position });
  return null;
}

function press(event) {
  if (event.target !== canvas) return;
  document.activeElement.blur(); // so that the next key is a shortcut
  if (event.button !== 0 || event.shiftKey) return;
  const dragAction = isDesigning() && (TOOLS[ui.tool].brush ? paint : ui.tool === "draw" && draw);
  const click = clickAction();
  const at =
    (dragAction || click) &&
    pick(event.clientX, event.clientY, { onScan: Boolean(click), aboveBrim: dragAction === draw });
  if (!at) return;
  if (!dragAction) return trackDrag(event, { end: (moved) => moved || click(at) });
  event.stopPropagation();
  dragAction(event, at);
}

function moveCursor(event) {
  const { style } = document.getElementById("brush");
  const box = canvas.getBoundingClientRect();
  if (event) style.translate = `${event.clientX - box.left}px ${event.clientY - box.top}px`;
  style.setProperty("--radius", `${ui.radius * pixelsPerUnit()}px`);
}

export function listenForPointer() {
  canvas.parentElement.addEventListener("pointerdown", press, { capture: true });
  canvas.addEventListener("pointermove", moveCursor);
  canvas.addEventListener("wheel", moveCursor, { passive: true });
}

export const isPlacing = () => Boolean(clickAction());
