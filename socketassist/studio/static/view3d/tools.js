// What a press on the limb does. One beside it, or with another button, turns the view.

import { byId } from "../dom.js";
import { addFinding } from "../panels/visit.js";
import { act, run, show } from "../server.js";
import { isDesigning, isMarking, setUi, state, ui, unplacedFinding } from "../store.js";
import { canvas, pixelsPerUnit } from "./camera.js";
import { apart, pick } from "./layers.js";
import { placeLandmark } from "./markers.js";
import { trackDrag } from "./pointer.js";

/** @type {Record<typeof ui.tool, {key: string, label: string, hint: string, brush?: true, hasDepth?: true}>} */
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
const [LEAP_MM, STEEPEST] = [25, 1.5]; // a line may go this far, and this many times as far as the pointer
const POINT_STEP_MM = 2;
const CARRY_ON_MM = 15; // a line that starts this near the last one's end continues it, for going round the limb

/** @param {number} change */
export function resizeBrush(change) {
  ui.radius = Math.min(Math.max(ui.radius + change, RADII_MM[0]), RADII_MM[1]);
  moveCursor();
}

/**
 * Calls `grew` with the points so far, each time that there is one more.
 * @param {PointerEvent} press
 * @param {Vector[]} points
 * @param {Parameters<typeof pick>[2]} options
 * @param {(points: Vector[]) => void} grew
 * @param {(points: Vector[]) => void} end
 */
function trackLine(press, points, options, grew, end) {
  let [lastX, lastY] = [press.clientX, press.clientY];
  /** @param {number} x @param {number} y */
  const move = (x, y) => {
    const from = points[points.length - 1];
    const at = pick(x, y, { ...options, from });
    if (!at || apart(at, from) <= POINT_STEP_MM) return;
    // Over the socket's opening, the pointer meets the far wall. The line waits until it is back on its own.
    const pointerMm = Math.hypot(x - lastX, y - lastY) / pixelsPerUnit();
    if (apart(at, from) > LEAP_MM + STEEPEST * pointerMm) return;
    [lastX, lastY] = [x, y];
    points = [...points, at];
    grew(points);
  };
  grew(points);
  trackDrag(press, { move, end: () => end(points) });
}

/** @param {PointerEvent} press @param {Vector} start */
function paint(press, start) {
  const gesture = crypto.randomUUID();
  const kind = /** @type {Api.BrushArguments["kind"]} */ (ui.tool);
  const stroke = { kind, radius_mm: ui.radius, depth_mm: ui.depth, gesture };
  ui.dragging = true;
  trackLine(
    press,
    [start],
    {},
    (points) => act("brush", { ...stroke, points }, { replaces: gesture }),
    () => show({ dragging: false }),
  );
}

/** @param {PointerEvent} press @param {Vector} start */
function draw(press, start) {
  const earlier = state.line;
  const points =
    earlier.length && apart(earlier[earlier.length - 1], start) < CARRY_ON_MM ? [...earlier, start] : [start];
  /** @param {Vector[]} line */
  const finish = async (line) => {
    const isStrayClick = line.length - points.length < 2;
    if (!isStrayClick) await act("draw", { points: line });
    if (ui.drawing === line) setUi({ drawing: null });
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

/** @returns {((at: Vector) => void) | null} */
function clickAction() {
  const landmark = landmarkToPlace();
  if (landmark) return (at) => placeLandmark(landmark.name, at);
  if (isDesigning() && ui.tool === "trace") return (near) => run("trace", { near });
  const kind = unplacedFinding();
  return kind ? (position) => addFinding({ kind, position }) : null;
}

/** @param {PointerEvent} event */
function press(event) {
  const onDot = event.target instanceof Element && event.target.matches(".marker");
  if (event.target !== canvas && !(onDot && isPlacing())) return;
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur(); // so that the next key is a shortcut
  if (event.button !== 0 || event.shiftKey) return;
  const dragAction = isDesigning() && (TOOLS[ui.tool].brush ? paint : ui.tool === "draw" && draw);
  const click = clickAction();
  const at =
    (dragAction || click) &&
    pick(event.clientX, event.clientY, { onScan: Boolean(click), aboveBrim: dragAction === draw });
  if (!at) return;
  if (!dragAction) return trackDrag(event, { end: (moved) => moved || click?.(at) });
  event.stopPropagation();
  dragAction(event, at);
}

/** @param {MouseEvent} [event] */
function moveCursor(event) {
  const { style } = byId("brush");
  const box = canvas.getBoundingClientRect();
  if (event) style.translate = `${event.clientX - box.left}px ${event.clientY - box.top}px`;
  style.setProperty("--radius", `${ui.radius * pixelsPerUnit()}px`);
}

export function listenForPointer() {
  byId("viewport").addEventListener("pointerdown", press, { capture: true });
  canvas.addEventListener("pointermove", moveCursor);
  canvas.addEventListener("wheel", moveCursor, { passive: true });
}

export const isPlacing = () => Boolean(clickAction());
