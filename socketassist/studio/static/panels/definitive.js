// After "This one fits": the definitive socket, its order, and the check of what comes back.

import { ask, IN_QUESTION } from "../dialog.js";
import { h } from "../dom.js";
import { chooseFiles } from "../files.js";
import { formFields } from "../form.js";
import { showStep } from "../navigation.js";
import { act, documentLink, run } from "../server.js";
import { state } from "../store.js";
import { button, callout, day, folded, hint, link } from "../widgets.js";

const TONES = /** @type {const} */ ({ as_designed: "check", differs: "alert", unconfirmed: "warning" });

/** @param {Api.Form} form */
export function askDefinitive(form) {
  const version = state.case.number;
  ask(form.title, [hint(form.about), formFields(form)], {
    "Make it": async (texts) => {
      const outcome = await run("make_definitive", { version, texts }, IN_QUESTION);
      if (!outcome.error) showStep("make");
      return outcome;
    },
  });
}

/** @param {Api.Making} making */
export const matchLink = ({ has_other_leg }) =>
  has_other_leg &&
  h(
    "p.links",
    link("Match the other leg's height", () => act("match_other_leg", {})),
  );

/** @param {Api.Making} making */
export function orderSection({ code, has_order, frozen, inspection, has_map }) {
  const busy = { disabled: Boolean(state.job), class: "wide" };
  const ordering = has_order
    ? callout(
        "check",
        ["Send order.zip alone: it has the job code ", h("strong", code), ", and no name. "],
        link("Show the folder", () => act("show_folder", {})),
      )
    : [
        button("Write an order", () => run("order", { version: state.case.number }), busy),
        hint("One zip for a fabricator, with a work order and nothing that names the patient."),
      ];
  const checking = [
    inspection &&
      callout(
        TONES[inspection.verdict],
        `${day(inspection.date)}: ${inspection.said} `,
        has_map && h("a", documentLink("finished-socket.pdf"), "Open the map"),
      ),
    button("Check a scan of the finished socket", () => chooseFiles("finished"), busy),
  ];
  return folded("Order and check", [ordering, frozen && checking], { open: true });
}
