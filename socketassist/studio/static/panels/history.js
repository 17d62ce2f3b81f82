// The case's versions, with their fittings.

import { ask } from "../dialog.js";
import { h } from "../dom.js";
import { chooseFiles } from "../files.js";
import { compareWith } from "../navigation.js";
import { act, documentLink } from "../server.js";
import { state } from "../store.js";
import { button, counted, day, folded, hint, link, oneLine, section } from "../widgets.js";
import { accept } from "./accepting.js";

const REASONS_SHOWN = 4;

/** @param {number} version @param {Api.Visit} visit */
function visitLines(version, { number, date, lines, withdrawn }) {
  const actions = [
    link("Correct", () => act("correct_visit", { version, number })),
    link("Withdraw", () =>
      ask("Withdraw this fitting?", h("p", "It no longer counts. The history keeps what it said."), {
        "Withdraw it": () => act("withdraw_visit", { version, number }),
      }),
    ),
  ];
  return h(
    ".visit",
    { class: withdrawn && "withdrawn" },
    h("header", h("strong", `Fitting, ${day(date)}`), !withdrawn && h("span.links", actions)),
    lines.map(oneLine),
  );
}

/** @param {Api.Version} shown */
function versionCard({ number: version, parent, date, reasons, accepted, code, visits, stage, making }) {
  const isOpen = version === state.case.number;
  const actions = isOpen
    ? [
        link("Branch from it", () => act("branch", { version })),
        accepted
          ? link("It doesn't fit after all", () => act("set_accepted", { version, accepted: false }))
          : link("This one fits", accept),
      ]
    : [
        link("Open", () => act("open_version", { version })),
        link("Compare", () => compareWith(version, { changeFigures: true })),
      ];
  const lines = [...new Set(reasons)].map(oneLine);
  const more = lines.slice(REASONS_SHOWN);
  return h(
    "article.version",
    { key: version, class: isOpen && "chosen" },
    h(
      "header",
      h("strong", `Version ${version}`),
      code && h("span.pill", { title: "The code on its shell and its report" }, code),
      stage === "definitive" && h("span.pill", "Definitive"),
      accepted && h("span.pill.check", "Fits"),
      h("small", [day(date), parent && `from ${parent}`].filter(Boolean).join(" · ")),
    ),
    h("p.links", actions),
    lines.slice(0, REASONS_SHOWN),
    more.length > 0 && h("details.more", h("summary", `${more.length} more`), more),
    making.map(oneLine),
    visits.map((visit) => visitLines(version, visit)),
  );
}

/** @param {Api.Version[]} versions */
export function history(versions) {
  const later = section(
    null,
    button("Continue with a later scan", () => chooseFiles("later_scan"), { class: "wide" }),
    hint("The open version is carried over to it, as the next version."),
    h(
      "a",
      {
        ...documentLink("copy.socketcase"),
        download: `${state.session.patient ?? "copy"} ${state.session.limb_title}.socketcase`,
      },
      "Download a copy of the case",
    ),
  );
  const open = versions.length > 1 || versions[0].visits.length > 0;
  return folded(
    `History: ${counted(versions.length, "version")}`,
    [versions.toReversed().map(versionCard), later],
    { open },
  );
}
