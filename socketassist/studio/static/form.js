// Draws any of the server's forms. Nothing here knows what a field is for, and what is typed goes back as text.

import { h } from "./dom.js";
import { commit } from "./typing.js";
import { capital, row, segments, select, textBox, toggle } from "./widgets.js";

/**
 * A form `send`s each field once it has been typed, or `keep`s it after every key. In a question it does neither.
 * @typedef {(texts: Record<string, string>) => Promise<Outcome>} Send
 * @typedef {{send?: Send, keep?: Send}} Handling
 */

const MOST_SEGMENTS = 3;
const MOST_LETTERS_BESIDE = 20;
const TOP_SCORE = 10;

/** The choices of a field that has so few that all can be in view. @param {Api.Field} each */
function fewChoices({ kind, blank, choices, limits, unit }) {
  if (kind === "choice" && !blank && choices.length > 1 && choices.length <= MOST_SEGMENTS) return choices;
  if (unit || limits?.[0] !== 0 || limits[1] !== TOP_SCORE) return null;
  return Array.from(
    { length: TOP_SCORE + 1 },
    (_, score) => /** @type {[string, string]} */ ([`${score}`, `${score}`]),
  );
}

/** @param {Api.Field} each @param {Handling} handling @returns {Child} */
export function input(each, { send, keep }) {
  const { name, label, kind, unit, blank, choices, text } = each;
  const props = { name, "aria-label": label };
  /** @param {string} typed */
  const give = async (typed) => (await (send ?? keep)?.({ [name]: typed })) ?? {};
  /** @type {Props} */
  const typing = {
    placeholder: blank,
    class: Number.isNaN(Number(blank)) && "blank-in-words",
    oninput: keep && ((event) => give(event.target.value)),
    onchange: send && (({ target }) => commit(target, give.bind(null, target.value))),
  };
  const few = (send ?? keep) && fewChoices(each);
  if (few)
    return segments(label, few, text, (typed) => give(kind === "number" && typed === text ? "" : typed));
  switch (kind) {
    case "switch":
      return toggle((text || blank) === "yes", (on) => give(on ? "yes" : "no"), props);
    case "choice": {
      const usual = choices.find((choice) => choice.includes(blank))?.[1];
      const empty = usual ? `${usual} (usual)` : capital(blank) || "Not chosen";
      return select([["", empty], ...choices], text, give, {
        ...props,
        ...(send && { onchange: typing.onchange }),
      });
    }
    case "note":
      return h("textarea", { ...props, ...typing, rows: 2, value: text });
    default:
      return textBox(text, {
        ...props,
        ...typing,
        type: kind === "date" ? kind : "text",
        unit: kind === "number" ? unit.replace("degrees", "°") : undefined,
      });
  }
}

/** With its label: above an input that needs the width, and else beside it. @param {Api.Field} each @param {Handling} handling */
function labelled(each, handling) {
  const { label, kind, about, blank, choices } = each;
  const drawn = input(each, handling);
  if ((handling.send ?? handling.keep) && fewChoices(each))
    return h(".field", { title: about }, h("span", label), drawn, kind === "number" && h("small", about));
  const longest = Math.max(blank.length, ...choices.map(([, words]) => words.length));
  if (kind === "text" || kind === "note" || longest > MOST_LETTERS_BESIDE)
    return h("label.field", { title: about }, h("span", label), drawn);
  return row(label, drawn, [about, kind === "date" && `If empty: ${blank}.`].filter(Boolean).join(" "));
}

/**
 * Each group under its name, and under any words that `notes` has for it.
 * @param {Api.Form} form @param {Handling} handling @param {Record<string, Child>} notes
 */
export function formFields(form, handling = {}, notes = {}) {
  return groupsOf(form).map(({ name, fields }) => [
    name && h("h2.group", name),
    notes[name],
    fields.map((each) => labelled(each, handling)),
  ]);
}

/** The fields of each group, in the form's order. @param {Api.Form} form */
export function groupsOf({ fields }) {
  const names = [...new Set(fields.map(({ group }) => group))];
  return names.map((name) => ({ name, fields: fields.filter(({ group }) => group === name) }));
}
