// Landmarks, handles, flags and findings, as buttons that follow their points in the 3D view.

import { h, patch } from "../dom.js";
import { act, run, show } from "../server.js";
import { isDesigning, isMarking, layers, redraw, stage, state, ui } from "../store.js";
import { face, facing, onFrame, project } from "./camera.js";
import { normalAt, pick } from "./layers.js";
import { trackDrag } from "./pointer.js";

const HIDDEN_BELOW = -0.25; // the cosine at which a point has gone round the back
const normals = new WeakMap();
let held = null; // the marker being dragged, with its position, until the server has answered

export const allControls = () =>
  Object.keys(state)
    .filter((name) => name.startsWith("controls."))
    .flatMap((name) => state[name]);

function normalOf(position) {
  if (normals.get(position)?.length !== 3) normals.set(position, normalAt(position, { onScan: isMarking() }));
  return normals.get(position);
}

/** Pick out a marker by its id, and turn to it. */
export function choose(id, position) {
  ui.chosen = id;
  if (position) face(normalOf(position));
  redraw();
}

function landmarks() {
  if (!layers().includes("landmarks")) return [];
  return (state.landmarks ?? [])
    .filter(({ position }) => position)
    .map(({ name, label, position, source }) => ({
      id: name,
      label,
      position,
      kind: `landmark ${source} named`,
      drag: isMarking() && dragLandmark,
    }));
}

function handles() {
  if (!isDesigning() || ui.tool !== "move" || !layers().includes("mould")) return [];
  const labels = Object.fromEntries(allControls().map(({ key, label }) => [key, label]));
  const isOnTrimline = (id) => id.startsWith("trimline.");
  return Object.entries(state.handles ?? {})
    .filter(([id]) => isOnTrimline(id) === (ui.tab === "trimline"))
    .map(([id, position]) => ({
      id,
      label: labels[id],
      position,
      kind: isOnTrimline(id) ? "trim-point" : "zone",
      drag: dragHandle,
    }));
}

function flags() {
  if (stage() !== "case" || ui.step !== "flags") return [];
  const worstFirst = state.flags.map(({ key, subject, position, severity }, index) => ({
    id: key,
    label: subject,
    position,
    kind: `flag ${severity}`,
    text: index + 1,
  }));
  return worstFirst.reverse(); // the last is drawn on top, and a note mustn't hide an alert
}

function findings() {
  const { drafted = [], recorded = [] } = state.fitting ?? {};
  const listed = drafted.length || ui.anotherVisit ? drafted : recorded;
  return listed.map(({ label, position }, index) => ({
    id: `finding ${index}`,
    label,
    position,
    kind: "flag finding named",
    text: index + 1,
  }));
}

function dragLandmark(event, id, offset) {
  trackDrag(event, {
    move: (x, y) => hold(id, pick(x - offset[0], y - offset[1], { onScan: true })),
    end: (moved) => moved && held?.id === id && placeLandmark(id, held.position),
  });
}

export async function placeLandmark(id, position) {
  const mine = hold(id, position);
  ui.chosen = null; // or the next click would move it again
  await run("mark", { name: id, position });
  release(mine);
}

function dragHandle(event, id, offset) {
  const gesture = crypto.randomUUID();
  const move = (x, y) => {
    const to = pick(x - offset[0], y - offset[1], { aboveBrim: true });
    if (!to) return;
    ui.dragging = true;
    hold(id, to);
    act("drag", { key: id, to, gesture }, { replaces: gesture });
  };
  trackDrag(event, { move, end: () => show({ dragging: false }).then(() => release(held)) });
}

function hold(id, position) {
  if (position) held = { id, position };
  updateMarkers();
  return held;
}

function release(which) {
  if (held === which) held = null;
  updateMarkers();
}

function marker({ id, label, position, kind, text, drag }) {
  const isHeld = held?.id === id;
  const [x, y] = project(isHeld ? held.position : position);
  const onpointerdown = (event) => {
    if (event.button !== 0) return;
    const box = event.currentTarget.getBoundingClientRect();
    ui.chosen = id;
    redraw();
    queueMicrotask(() => document.querySelector("#panel .chosen")?.scrollIntoView({ block: "nearest" }));
    if (drag)
      drag(event, id, [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2]);
  };
  const behind = !isHeld && facing(normalOf(position)) < HIDDEN_BELOW;
  const classes = [
    behind && "behind",
    kind,
    drag && "draggable",
    ui.chosen === id && "chosen",
    x < project(state.pose.centre)[0] && "leftwards",
  ];
  const props = {
    key: id,
    class: classes.filter(Boolean).join(" "),
    style: `translate: ${x}px ${y}px`,
    "data-id": id,
  };
  return h("span.marker", { ...props, onpointerdown }, text, h("span.tag", null, label));
}

export function updateMarkers() {
  const listed = state.pose ? [...landmarks(), ...handles(), ...flags(), ...findings()] : [];
  patch(document.getElementById("markers"), listed.filter(({ position }) => position).map(marker));
}

onFrame(updateMarkers);
