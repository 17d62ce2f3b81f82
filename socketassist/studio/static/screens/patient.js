// One patient's page: their details, and their limbs side by side and in time.

import { ask, IN_QUESTION } from "../dialog.js";
import { h } from "../dom.js";
import { chooseFiles } from "../files.js";
import { formFields } from "../form.js";
import { icon } from "../icons.js";
import { patientFields } from "../panels/inputs.js";
import { act, run } from "../server.js";
import { state } from "../store.js";
import { button, callout, day, hint, link, oneLine, primary } from "../widgets.js";
import { incoming, nextFor } from "./patients.js";
import { plots } from "./plots.js";

/** @param {string} patient */
function erasePatient(patient) {
  const choices = { "Erase the patient": () => run("erase_patient", { patient }, IN_QUESTION) };
  ask("Erase this patient?", h("p", state.removal_question), choices, { dangerous: true });
}

/** @param {string} limb */
export function eraseScan(limb) {
  const body = h(
    "p",
    `This scan of ${state.session.name} hasn't been fitted. Its own file, where you chose it, is not touched.`,
  );
  ask(
    "Erase the scan?",
    body,
    { "Erase the scan": () => run("erase_scan", { limb }, IN_QUESTION) },
    { dangerous: true },
  );
}

/** @param {string} limb */
export function eraseMeasures(limb) {
  const body = h("p", `No limb of ${state.session.name} has been made from them yet.`);
  const choices = { "Erase the measures": () => run("erase_scan", { limb }, IN_QUESTION) };
  ask("Erase the measures?", body, choices, { dangerous: true });
}

/** @param {Api.LimbCard} card */
function waitingFor({ limb, version, measures_wait }) {
  return callout(
    "info",
    measures_wait
      ? "This limb is being measured."
      : `A ${version ? "later " : ""}scan is waiting to be fitted.`,
    h(
      "p.links",
      link("Go on with it", () => run(measures_wait ? "open_measures" : "open_scan", { limb })),
      link("Erase it", () => (measures_wait ? eraseMeasures : eraseScan)(limb)),
    ),
  );
}

/** @param {Api.LimbCard} card */
function setReview({ limb, review_form }) {
  const body = [formFields(review_form), hint(`Leave it empty for ${review_form.fields[0].blank}.`)];
  ask(review_form.title, body, {
    "Set the date": (texts) => run("set_review", { limb, texts }, IN_QUESTION),
  });
}

/** @param {Api.HistoryLine} event */
const eventLine = ({ date, kind, heading, version, text }) =>
  h(
    "li",
    { "data-kind": kind },
    h("header", h("strong", heading), h("small", `version ${version}`), h("small", day(date))),
    oneLine(text),
  );

/** @param {Api.LimbCard} card @param {number} index */
function limbCard(card, index) {
  const { limb, title, waiting, problem, notice, scan_waits, version, code, events } = card;
  /** @param {boolean} printed */
  const markPrinted = (printed) => () => act("mark_printed", { limb, printed });
  return h(
    "article.card.limb",
    { key: limb, class: `series-${index % 4}` },
    h(
      "header",
      h("h2", title),
      version && h("small", `version ${version}`, code && ` · ${code}`),
      nextFor(card),
    ),
    problem && callout("alert", problem),
    notice && callout("warning", notice),
    scan_waits && waitingFor(card),
    version &&
      h(
        ".buttons",
        primary("Open", () => run("open_limb", { limb, version })),
        waiting === "print" && button("It has been printed", markPrinted(true)),
        waiting === "fitting" && button("Not printed yet", markPrinted(false)),
        card.review && button("Change the review", () => setReview(card), { title: day(card.review) }),
        !scan_waits && button("Add a later scan", () => chooseFiles("later_scan", limb)),
      ),
    h("ul.timeline", events.toReversed().map(eventLine)),
  );
}

function whichLimb() {
  const later = state.limbs
    .filter(({ version, scan_waits }) => version && !scan_waits)
    .map(({ limb, title }) => button(`A later scan: ${title}`, () => run("file_scan", { limb })));
  return incoming(
    h("strong", `Which limb is ${state.session.incoming}?`),
    h(
      ".buttons",
      later,
      button("A new limb", () => run("file_scan", {})),
    ),
  );
}

export function patientScreen() {
  const { limbs, details, session } = state;
  const patient = session.patient ?? "";
  const addLimb = () => chooseFiles("new_limb");
  const measure = () => run("open_measures", {});
  const first = h(
    ".drop-zone",
    icon("upload"),
    h("strong", "Drop this patient's scan here"),
    hint("Or a case that was made elsewhere."),
    primary("Choose a scan", addLimb),
    hint("No scanner? ", link("Start from measures", measure)),
  );
  return h(
    ".page",
    { key: patient },
    h(
      "header",
      h("h1", session.name, h("small", patient)),
      limbs.length > 0 && [button("Add a limb from measures", measure), button("Add another limb", addLimb)],
    ),
    session.incoming && whichLimb(),
    h(
      ".columns.reversed",
      h(
        "aside.card.details",
        h("h2", "Details"),
        patientFields(details),
        link("Erase this patient", () => erasePatient(patient), { class: "dangerous" }),
      ),
      h(".record", plots(limbs), limbs.length ? h(".limb-cards", limbs.map(limbCard)) : first),
    ),
  );
}
