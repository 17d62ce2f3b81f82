// Keeps the meshes and lines in step with the state. Only those whose arrays have changed are rebuilt.

import { isDesigning, layers, stage, state, ui } from "../store.js";
import { canvas, frame, hits, model, requestFrame } from "./camera.js";
import {
  ABOVE_SPAN_MM,
  brightened,
  COLOURS,
  ghostTexture,
  setOpacity,
  socketTexture,
  surface,
  withSharpEdges,
} from "./materials.js";

const AXES = /** @type {const} */ (["up", "front", "lateral"]);
const SEE_THROUGH = 0.42;
const NEAR_BRIM_MM = 15; // higher up, the mould is too faint to be what a press was meant for
const LINE_LIFT_MM = 1.2; // a line is drawn this much nearer the viewer, so that its surface doesn't hide it

const scan = addMesh(surface(), 2);
const bones = addMesh(surface({ color: COLOURS.bone }), 0);
const socket = addMesh(surface({ map: socketTexture(), alphaTest: 0.05 }), 1);
const ghost = addMesh(
  surface({ map: ghostTexture(), transparent: true, depthWrite: false, side: THREE.FrontSide }),
  4,
);
/** @type {ReturnType<typeof addMesh>[]} */
let parts = [];
/** @type {Record<string, InstanceType<typeof THREE.Line2>>} */
const lines = {};

/** @type {Map<string, unknown[]>} */
const inputs = new Map();
/** @type {Api.Pose & {opened: number, onBench: boolean} | undefined} What the camera was last set for. */
let framed;

/**
 * Do the work, and draw a frame, only if any of its values isn't what it was.
 * @param {string} name @param {unknown[]} values @param {() => void} work
 */
function whenChanged(name, values, work) {
  if (inputs.get(name)?.every((value, index) => value === values[index])) return;
  inputs.set(name, values);
  work();
  requestFrame();
}

/** @param {THREE.MeshPhongMaterial} material @param {number} renderOrder */
function addMesh(material, renderOrder) {
  const mesh = Object.assign(new THREE.Mesh(new THREE.BufferGeometry(), material), { renderOrder });
  model.add(mesh);
  return mesh;
}

/** @param {ReturnType<typeof addMesh>} mesh @param {Api.Surface | null} shape */
function reshape(mesh, shape) {
  const { positions = new Float32Array(), faces = new Uint32Array(), colours } = shape ?? {};
  mesh.geometry.dispose();
  mesh.geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(faces, 1));
  mesh.geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  if (colours) mesh.geometry.setAttribute("color", new THREE.BufferAttribute(brightened(colours), 3, true));
  mesh.geometry.computeVertexNormals();
  if (mesh.material.vertexColors !== Boolean(colours))
    Object.assign(mesh.material, { vertexColors: Boolean(colours), needsUpdate: true });
}

/** @param {View["layers"][number]} layer */
const has = (layer) => layers().includes(layer);
/** @param {Api.Surface | null} shape */
const arraysOf = (shape) => [shape?.positions, shape?.faces, shape?.colours];

function updateMould() {
  const { mould, legend } = state;
  whenChanged("mould", [...arraysOf(mould), mould?.field, mould?.above, legend], () => {
    reshape(socket, mould);
    const { field, above = [] } = mould ?? {};
    const [low, high] = legend?.range ?? [0, 1];
    const uv = new Float32Array(2 * above.length);
    for (let index = 0; index < above.length; index++) {
      uv[2 * index] = field ? (field[index] - low) / (high - low) : 0;
      uv[2 * index + 1] = 0.5 + above[index] / (2 * ABOVE_SPAN_MM);
    }
    ghost.geometry = socket.geometry.setAttribute("uv", new THREE.BufferAttribute(uv, 2));
  });
  whenChanged("ramp", [legend], () => {
    socket.material.map?.dispose();
    socket.material.map = socketTexture(legend?.ramp);
  });
}

function updateParts() {
  const listed = Object.values(state.shell?.parts ?? {});
  whenChanged("parts", [listed.length, ...listed.flatMap(arraysOf)], () => {
    for (const part of parts) part.geometry.dispose();
    if (parts.length) model.remove(...parts);
    parts = listed.map((part) => {
      const color = part.material === "flexible" ? COLOURS.flexible : COLOURS.rigid;
      const mesh = addMesh(surface({ color, specular: 0x222222 }), 3);
      reshape(mesh, part);
      mesh.geometry = withSharpEdges(mesh.geometry);
      return mesh;
    });
  });
}

/**
 * `points` is flat, or a list of points. `colour` is a variable of the theme.
 * @param {string} name
 * @param {Float32Array | Vector[] | null | undefined} points
 * @param {{colour: string, width: number, closed?: boolean}} look
 */
function updateLine(name, points, { colour, width, closed }) {
  whenChanged(`line ${name}`, [points, document.documentElement.dataset.theme], () => {
    lines[name] ??= new THREE.Line2(new THREE.LineGeometry(), new THREE.LineMaterial({ linewidth: width }));
    const line = lines[name];
    const flat = Array.isArray(points) ? points.flat() : [...(points ?? [])];
    line.visible = flat.length > 3;
    if (!line.visible) return;
    line.geometry.dispose();
    line.geometry = new THREE.LineGeometry().setPositions(closed ? [...flat, ...flat.slice(0, 3)] : flat);
    line.material.color.set(getComputedStyle(canvas).getPropertyValue(colour).trim());
    line.onBeforeRender = (_renderer, _scene, camera) => {
      line.material.resolution.set(canvas.clientWidth, canvas.clientHeight);
      const lift = new THREE.Vector3()
        .setFromMatrixColumn(camera.matrixWorld, 2)
        .multiplyScalar(LINE_LIFT_MM);
      line.matrixWorld.copy(model.matrixWorld).premultiply(new THREE.Matrix4().setPosition(lift));
    };
    model.add(line);
  });
}

function updateLines() {
  const onSkin =
    stage() === "case" && has("scan") && !has("mould") && ui.step !== "landmarks" && ui.tool !== "trace";
  updateLine("trimline", has("mould") ? state.mould.trimline : onSkin ? state.mould.trimline_on_limb : null, {
    colour: "--trimline",
    width: 2.5,
    closed: true,
  });
  updateLine("section", state.section?.ring, { colour: "--line-3d", width: 2.5, closed: true });
  updateLine("drawn", isDesigning() ? (ui.drawing ?? state.line) : null, {
    colour: "--drawn",
    width: 3.5,
  });
  updateLine("outline", isDesigning() && ui.chosen ? state.mould.outlines[ui.chosen] : null, {
    colour: "--drawn",
    width: 3.5,
  });
  const plumb = (has("plumb_lines") && state.shell?.plumb_lines) || [];
  const count = Math.max(plumb.length, Object.keys(lines).filter((name) => name.startsWith("plumb")).length);
  for (let index = 0; index < count; index++)
    updateLine(`plumb ${index}`, plumb[index], { colour: "--line-3d", width: 2 });
}

/** The view is framed again for another limb, or for one that has turned or grown a lot; never for a small edit. */
function updateFraming() {
  const pose = has("shell") ? state.shell?.pose : state.pose; // it stays as it is while the shell is built
  if (!pose || ui.dragging) return;
  const last = framed?.opened === ui.opened ? framed : null;
  if (
    last?.onBench === has("shell") &&
    Math.abs(pose.size[2] / last.size[2] - 1) < (has("shell") ? 0.05 : 0.2)
  ) {
    const cosines = AXES.map((axis) => pose[axis].reduce((sum, part, at) => sum + part * last[axis][at], 0));
    if (Math.min(...cosines) > 0.95) return;
  }
  frame(pose, { keepDirection: Boolean(last) });
  framed = { ...pose, opened: ui.opened, onBench: has("shell") };
}

export function updateLayers() {
  whenChanged("scan", arraysOf(state.scan), () => {
    reshape(scan, state.scan);
    scan.material.color.set(state.scan?.colours ? 0xffffff : COLOURS.skin);
  });
  whenChanged("bones", arraysOf(state.bones), () => reshape(bones, state.bones));
  updateMould();
  updateParts();
  updateLines();
  updateFraming();
  const waiting = has("shell") && !state.shell; // the mould stands in until the shell is built
  whenChanged("visible", [String(layers()), waiting, parts], () => {
    scan.visible = has("scan");
    socket.visible = has("mould") || waiting;
    ghost.visible = has("mould") && !has("scan") && !has("shell");
    setOpacity(scan.material, has("bones") || has("mould") ? SEE_THROUGH : 1);
    setOpacity(socket.material, has("bones") || !has("mould") ? SEE_THROUGH : 1);
    for (const part of parts) {
      part.visible = has("shell");
      setOpacity(part.material, has("bones") || has("mould") ? SEE_THROUGH : 1);
    }
  });
}

/**
 * What the pointer works on: the scan where it shows without the mould, and else the mould.
 * @param {boolean} preferScan
 */
function target(preferScan) {
  return scan.visible && state.scan && (preferScan || !socket.visible) ? scan : socket;
}

/**
 * The point over the scan that is seen at a place in the window, or undefined. The mould is all but clear above
 * its brim, so a wall behind that is taken first, unless a drag has come `from` a point nearer to the clear part.
 * @param {number} clientX @param {number} clientY
 * @param {{onScan?: boolean, aboveBrim?: boolean, from?: Vector}} options
 */
export function pick(clientX, clientY, { onScan = false, aboveBrim = false, from } = {}) {
  const mesh = target(onScan);
  const found = hits(mesh, clientX, clientY).map(({ at, uv }) => ({
    at,
    above: mesh === socket && uv ? (uv.y - 0.5) * 2 * ABOVE_SPAN_MM : 0,
  }));
  const wall = found.findIndex(({ above }) => above <= 0);
  const seen = found.slice(0, wall + 1 || undefined).filter(({ above }) => aboveBrim || above < NEAR_BRIM_MM);
  if (from) return seen.sort((a, b) => apart(a.at, from) - apart(b.at, from)).at(0)?.at;
  return (found[wall] ?? seen.at(0))?.at;
}

/** @param {Vector} a @param {Vector} b */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** The normal of the surface nearest to a point. @param {Vector} point */
export function normalAt([x, y, z], { onScan = false } = {}) {
  const { position, normal } = target(onScan).geometry.attributes;
  const points = position.array;
  let [nearest, least] = [0, Infinity];
  for (let at = 0; at < points.length; at += 3) {
    const squared = (points[at] - x) ** 2 + (points[at + 1] - y) ** 2 + (points[at + 2] - z) ** 2;
    if (squared < least) [nearest, least] = [at, squared];
  }
  return normal.count ? [0, 1, 2].map((axis) => normal.array[nearest + axis]) : [];
}
