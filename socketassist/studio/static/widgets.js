// The small pieces that every screen is made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const unitOf = (unit) => ({ deg: "°", x: "×" })[unit] ?? unit;

/** With a true minus, and never "-0". */
export const fixed = (value, digits = 1) =>
  (Number(value.toFixed(digits)) + 0).toFixed(digits).replace("-", "−");
export const signed = (value, digits = 1) =>
  (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);
export const short = (value) => String(Number(value.toFixed(1)) + 0).replace("-", "−");

export const button = (label, onclick, props) =>
  h("button.button", { type: "button", onclick, ...props }, label);
export const link = (label, onclick, props) => h("button.link", { type: "button", onclick, ...props }, label);
export const primary = (label, onclick, props) => button(label, onclick, { class: "primary", ...props });
export const nextStep = (label, onclick) => primary([label, icon("next")], onclick);

export function iconButton(name, label, onclick, props) {
  return h(
    "button.icon-button",
    { type: "button", title: label, "aria-label": label, onclick, ...props },
    icon(name),
  );
}

/** One of a few `[value, label]` choices, all in view. */
export function segments(label, choices, chosen, choose) {
  const segment = ([value, words]) =>
    h("button", { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) }, words);
  return h(".segments", { role: "group", "aria-label": label }, choices.map(segment));
}

export function select(choices, chosen, choose, props) {
  const options = choices.map(([value, words]) => h("option", { value }, words));
  return h("select", { value: chosen, onchange: (event) => choose(event.target.value), ...props }, options);
}

/** Numbers are typed as text too, so that the server reads a decimal comma, and refuses a slip by name. */
export function textBox(value, { unit, ...props }) {
  const input = h("input", {
    type: "text",
    value,
    inputmode: unit === undefined ? null : "decimal",
    ...props,
  });
  return h(
    "span.text-box",
    { class: unit !== undefined && "number" },
    input,
    unit && h("span.unit", null, unitOf(unit)),
  );
}

export function toggle(checked, choose, props) {
  return h("input.toggle", {
    type: "checkbox",
    checked,
    onchange: (event) => choose(event.target.checked),
    ...props,
  });
}

/** A label above its input. */
export const field = (label, input, hint) =>
  h("label.field", null, h("span", null, label), input, hint && h("small", null, hint));

/** A label beside its input. */
export const row = (label, input, title) => h("label.row", { title }, h("span", null, label), input);

export const section = (title, ...children) => h("section", null, title && h("h2", null, title), children);
export const hint = (...words) => h("p.hint", null, words);
export const callout = (kind, ...children) =>
  h(".callout", { class: kind }, icon(kind), h("div", null, children));

export function folded(title, children, props) {
  return h("details.folded", { key: title, ...props }, h("summary", null, title), h("div", null, children));
}

export function table(headings, rows) {
  const line = (tag, cells) =>
    h(
      "tr",
      null,
      cells.map((cell) => h(tag, null, cell)),
    );
  return h(
    "table",
    null,
    h("thead", null, line("th", headings)),
    h(
      "tbody",
      null,
      rows.map((cells) => line("td", cells)),
    ),
  );
}

/** A panel: what scrolls, and the next step under it. */
export function panel(key, body, ...footer) {
  return [h(".panel-body", { key }, body), h("footer", null, footer)];
}
