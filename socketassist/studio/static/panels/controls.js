// One row for each of `design.controls`. Nothing here knows what a control is for.

import { h } from "../dom.js";
import { act, show } from "../server.js";
import { setUi, shown, state, ui } from "../store.js";
import { choose } from "../view3d/markers.js";
import { fixed, iconButton, short, textBox, unitOf } from "../widgets.js";

const PAST_USUAL_STEPS = 10; // a slider reaches this far past the usual range; any value can still be typed
/** @type {Record<string, string>} The fields that place a zone, in the few letters that fit under it. */
const PLACING = {
  up_mm: "Up",
  around_mm: "Around",
  around_deg: "Around",
  angle_deg: "Angle",
  width: "Width",
  height: "Height",
  half_width_mm: "Half width",
  half_height_mm: "Half height",
};
let gesture = "";

/** @param {Api.Control["group"]} name */
export const group = (name) => state.controls.filter((control) => control.group === name);
/** @param {Api.Control} control */
const valueShown = ({ key, value }) => shown(`control ${key}`, value);

/** @param {string} key @param {Api.SetControlArguments["value"]} value */
function set(key, value) {
  const ahead = typeof value === "number" ? value : undefined;
  return act("set_control", { key, value, gesture }, { replaces: `control ${key}`, value: ahead });
}

/** @param {string} key */
export const reset = (key) => set(key, null);

/**
 * A box for a control's value, which the arrow keys step.
 * @param {Api.Control} control @param {Props} [props] @param {(value: number) => string} [digits]
 */
export function numberBox(control, props, digits = short) {
  const { key, label, unit, step, limits } = control;
  /** @type {Handler<KeyboardEvent>} */
  const onkeydown = (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    set(key, Math.min(Math.max(valueShown(control) + direction * step, limits[0]), limits[1]));
  };
  return textBox(digits(valueShown(control)), {
    unit,
    "aria-label": label,
    onkeydown,
    send: (text) => set(key, text),
    ...props,
  });
}

/** @param {Api.Control} control */
function slider(control) {
  const { key, label, value, usual, limits, step } = control;
  const reach = usual
    ? [Math.floor(usual[0] - PAST_USUAL_STEPS * step), Math.ceil(usual[1] + PAST_USUAL_STEPS * step)]
    : limits;
  const [min, max] = [
    Math.max(Math.min(reach[0], value), limits[0]),
    Math.min(Math.max(reach[1], value), limits[1]),
  ];
  /** @param {number} at */
  const share = (at) => Math.min(Math.max((at - min) / (max - min), 0), 1);
  /** @type {Handler} */
  const oninput = (event) => {
    gesture ||= crypto.randomUUID();
    ui.dragging = true;
    set(key, Number(event.target.value));
  };
  const finish = () => {
    if (!gesture) return;
    gesture = "";
    show({ dragging: false });
  };
  const props = {
    type: "range",
    min,
    max,
    step: step < 1 ? 0.1 : 1,
    value: valueShown(control),
    "aria-label": `${label} slider`,
  };
  const style = usual && `--from: ${100 * share(usual[0])}%; --to: ${100 * share(usual[1])}%`;
  return h("input.slider", { ...props, style, tabindex: -1, oninput, onchange: finish, onpointerup: finish });
}

/**
 * What the socket really has, where that isn't what was asked for, and the usual range.
 * @param {Api.Control} control
 */
function captions({ key, group: name, value, measured, usual, unit, basis }) {
  const outside = usual && measured !== null && (measured < usual[0] - 0.05 || measured > usual[1] + 0.05);
  const differs = measured !== null && fixed(measured) !== fixed(value); // the report has the measured one
  const isCut = measured === null ? name === "patches" : state.case.trimmed.includes(key);
  const words = isCut ? "above the brim" : differs && `actual ${fixed(measured)}`;
  const title =
    isCut && measured !== null
      ? `Most of it lies above the brim. What remains is ${fixed(measured)} ${unitOf(unit)} deep`
      : "Measured on the socket, after every other edit";
  return [
    h("small.measured", { class: outside && "outside", title }, words),
    usual &&
      h(
        "small.usual",
        { class: outside && "outside", title: `The usual range, in ${unitOf(unit)} (${basis})` },
        `${short(usual[0])} to ${short(usual[1])}`,
      ),
  ];
}

/** Where to turn to, to see a drawn outline. @param {string} key */
function middleOfOutline(key) {
  const points = state.mould.outlines[key];
  return points?.[0].map((_, axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
}

/** @param {Api.Control} control */
export function controlRow(control) {
  const { key, label, about, edited } = control;
  const chosen = ui.chosen === key;
  const unfolded = ui.unfolded === key;
  const placing = unfolded ? group("places").filter(({ parent }) => parent === key) : [];
  const removes = control.group === "patches";
  const [measure, range] = captions(control);
  const focus = () => chosen || choose(key, state.mould.handles[key] ?? middleOfOutline(key));
  // Only a click on the name unfolds a row: rows mustn't move under a press on a box or a slider.
  const unfold = () => {
    setUi({ unfolded: unfolded ? null : key });
    focus();
  };
  /** @param {Api.Control} each */
  const place = (each) =>
    h(
      "label.field",
      { title: each.about },
      h("span", PLACING[each.key.split(".").at(-1) ?? ""] ?? each.label),
      numberBox(each),
    );
  return h(
    ".control",
    { key, class: chosen && "chosen", "data-key": key },
    h(
      ".heading",
      h("button.name", { title: about, tabindex: -1, onclick: unfold }, label),
      edited &&
        iconButton(removes ? "close" : "reset", `${removes ? "Remove" : "Reset"} ${label}`, () => reset(key)),
      numberBox(control, { onfocus: focus }),
    ),
    h(".track", { onpointerdown: focus }, slider(control), h(".captions", measure, range)),
    placing.length > 0 && h(".placing", placing.map(place)),
  );
}
