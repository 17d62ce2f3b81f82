// Proposed changes to take or leave: a revision's, or Balance's.

import { h } from "../dom.js";
import { show } from "../server.js";
import { ui } from "../store.js";
import { fixed, hint, section, unitOf } from "../widgets.js";

/** @param {Api.Change} change */
const isTaken = (change) => ui.ticks[change.tick] ?? change.taken;

/** @param {Api.Change[]} changes */
export const decided = (changes) => ({
  take: changes.filter(isTaken).map(({ name }) => name),
  leave: changes.filter((change) => !isTaken(change)).map(({ name }) => name),
});

/** @param {Api.Change} change @param {number} index @param {Api.Change[]} all */
function changeCard(change, index, all) {
  const { name, label, before, after, unit, reason, source } = change;
  /** @type {Handler} */
  const onchange = (event) => {
    const ticks = { ...ui.ticks };
    for (const { key, tick } of all) if (key === change.key) ticks[tick] = false;
    show({ ticks: { ...ticks, [change.tick]: event.target.checked } });
  };
  const isStale = all.some((each) => isTaken(each) !== each.taken); // until the server has seen the tick
  const heading = h(
    "header",
    h("strong", label),
    h("span.figure", `${fixed(before)} → ${isStale ? "…" : fixed(after)} ${unitOf(unit)}`),
  );
  return h(
    "label.change",
    { key: name, title: `Basis: ${source}` },
    h("input", { type: "checkbox", checked: isTaken(change), onchange }),
    h("div", heading, h("p.reason", reason === all[index - 1]?.reason ? "For the same reason." : reason)),
  );
}

/** @param {Api.Change[]} changes */
export const changeList = (changes) =>
  changes.length > 0 &&
  section(
    "Take or leave each change",
    changes.map(changeCard),
    changes.length > 1 &&
      hint("Each figure includes what the ticked changes do. An unticked one is as if you ticked it too."),
  );
