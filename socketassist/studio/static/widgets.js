// The small pieces that every screen is made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { commit } from "./typing.js";

/** @type {<Key extends string, Value>(record: Record<Key, Value>) => [Key, Value][]} */
export const entries = Object.entries;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {string} unit */
export const unitOf = (unit) => ({ deg: "°", x: "×" })[unit] ?? unit;

/**
 * As Python rounds the report's figures. `toFixed` differs from that only at an exact half, which it takes away
 * from zero and not to the even digit. The exact halves are the odd multiples of 1/2, of 1/4 for one digit, and so on.
 * @param {number} value @param {number} digits
 */
export function rounded(value, digits) {
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  const scale = 10 ** digits;
  return (isHalf ? (2 * Math.round((value * scale) / 2)) / scale : Number(value.toFixed(digits))) + 0;
}

/** With a true minus, and never "-0". @param {number} value */
export const fixed = (value, digits = 1) => rounded(value, digits).toFixed(digits).replace("-", "−");
/** @param {number} value */
export const signed = (value, digits = 1) => (rounded(value, digits) > 0 ? "+" : "") + fixed(value, digits);
/** @param {number} value */
export const short = (value) => String(rounded(value, 1)).replace("-", "−");

/** A date, as this computer writes it. @param {string | null} date */
export const day = (date) =>
  date && new Date(`${date}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });

/**
 * The second click of a double-click does nothing: by then another button may be under the pointer.
 * @type {(onclick: Handler) => Handler<MouseEvent>}
 */
const once = (onclick) => (event) => event.detail > 1 || onclick(event);

/** @param {Child} label @param {Handler} onclick @param {Props} [props] */
export const button = (label, onclick, props) =>
  h("button.button", { type: "button", onclick: once(onclick), ...props }, label);
/** @param {Child} label @param {Handler} onclick @param {Props} [props] */
export const link = (label, onclick, props) =>
  h("button.link", { type: "button", onclick: once(onclick), ...props }, label);
/** @param {Child} label @param {Handler} onclick @param {Props} [props] */
export const primary = (label, onclick, props) => button(label, onclick, { class: "primary", ...props });
/** @param {Child} label @param {Handler} onclick */
export const nextStep = (label, onclick) => primary([label, icon("next")], onclick);

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {Handler} onclick
 * @param {Props} [props]
 */
export function iconButton(name, label, onclick, props) {
  return h(
    "button.icon-button",
    { type: "button", title: label, "aria-label": label, onclick, ...props },
    icon(name),
  );
}

/**
 * One of a few `[value, label]` choices, all in view.
 * @type {<Value>(label: string, choices: [Value, Child][], chosen: unknown, choose: (value: Value) => void) => Child}
 */
export function segments(label, choices, chosen, choose) {
  const buttons = choices.map(([value, words]) =>
    h("button", { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) }, words),
  );
  return h(".segments", { role: "group", "aria-label": label }, buttons);
}

/** @type {<Value>(choices: [Value, Child][], chosen: unknown, choose: (value: Value) => void, props?: Props) => Child} */
export function select(choices, chosen, choose, props) {
  const options = choices.map(([value, words]) => h("option", { value }, words));
  const valueNamed = (/** @type {string} */ name) => choices.filter(([value]) => `${value}` === name)[0][0];
  return h(
    "select",
    { value: chosen, onchange: (event) => choose(valueNamed(event.target.value)), ...props },
    options,
  );
}

/**
 * Numbers are typed as text too, so that the server reads a decimal comma, and refuses a slip by name.
 * @param {unknown} value @param {Props & {unit?: string, send?: (text: string) => Promise<Outcome>}} props
 */
export function textBox(value, { unit, send, ...props }) {
  const input = h("input", {
    type: "text",
    value,
    ondblclick: (event) => unit === undefined || event.target.select(), // with its sign
    onchange: send && (({ target }) => commit(target, send.bind(null, target.value))),
    inputmode: unit === undefined ? null : "decimal",
    ...props,
  });
  return h(
    "span.text-box",
    { class: unit !== undefined && "number" },
    input,
    unit && h("span.unit", unitOf(unit)),
  );
}

/** @param {boolean} checked @param {(on: boolean) => void} choose @param {Props} [props] */
export function toggle(checked, choose, props) {
  return h("input.toggle", {
    type: "checkbox",
    checked,
    onchange: (event) => choose(event.target.checked),
    ...props,
  });
}

/** A label above its input. @param {Child} label @param {Child} input @param {Child} [hint] */
export const field = (label, input, hint) =>
  h("label.field", h("span", label), input, hint && h("small", hint));

/** A label beside its input. @param {Child} label @param {Child} input @param {string} [title] */
export const row = (label, input, title) => h("label.row", { title }, h("span", label), input);

/** @param {Child} title @param {Child[]} children */
export const section = (title, ...children) => h("section", title && h("h2", title), children);
/** @param {Child[]} lines */
export const bullets = (lines) =>
  h(
    "ul.reasons",
    lines.map((words) => h("li", words)),
  );
/** @param {Child[]} words */
export const hint = (...words) => h("p.hint", words);
/** One line, which a click shows the rest of. @param {string} words */
export const oneLine = (words) => h("details.one-line", h("summary", { title: words }, words));
/** @param {Parameters<typeof icon>[0]} kind @param {Child[]} children */
export const callout = (kind, ...children) => h(".callout", { class: kind }, icon(kind), h("div", children));

/** @param {string} title @param {Child} children @param {Props} [props] */
export function folded(title, children, props) {
  return h("details.folded", { key: title, ...props }, h("summary", title), h("div", children));
}

/** @param {Child[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const lines = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell) => h("td", cell)),
    ),
  );
  const head = headings.map((cell) => h("th", cell));
  return h("table", h("thead", h("tr", head)), h("tbody", lines));
}

/**
 * A panel: what scrolls, and the next step under it.
 * @param {string} key @param {Child} body @param {Child[]} footer
 */
export function panel(key, body, ...footer) {
  return [h(".panel-body", { key }, body), h("footer", footer)];
}
