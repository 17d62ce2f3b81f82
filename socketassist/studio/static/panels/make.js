// The form of the fabrication settings, the parts that they give, and the export.

import { h } from "../dom.js";
import { chooseFiles } from "../files.js";
import { groupsOf, input } from "../form.js";
import { goTo } from "../navigation.js";
import { act, documentLink, run } from "../server.js";
import { state } from "../store.js";
import { commit } from "../typing.js";
import {
  button,
  callout,
  counted,
  fixed,
  folded,
  hint,
  iconButton,
  link,
  nextStep,
  panel,
  primary,
  row,
  section,
  table,
  toggle,
} from "../widgets.js";
import { matchLink, orderSection } from "./definitive.js";
import { openAlerts, openFlags, remedy } from "./flags.js";
import { strengthSection } from "./strength.js";

/** @type {import("../form.js").Send} */
const send = (texts) => act("set_fabrication", { texts });

/** @param {Api.Field} setting @param {boolean} takesFile */
function settingRow(setting, takesFile) {
  const { name, label, kind, about, text } = setting;
  const fromFile = () => chooseFiles("setting", name);
  return h(
    ".row",
    { key: name, title: about },
    h("span", label),
    text && iconButton("reset", `Put ${label} back to the usual`, () => send({ [name]: "" })),
    takesFile && iconButton("file", `${label} from a file`, fromFile),
    kind === "file" ? button(text ? "Replace" : "Choose a scan", fromFile) : input(setting, { send }),
  );
}

/** @param {Api.Making} making */
function settingGroups(making) {
  const { settings, from_files } = making;
  return groupsOf(settings).map(({ name, fields }, index) => {
    const rows = fields.map((each) => settingRow(each, from_files.includes(each.name)));
    return folded(name, [rows, name === "Height" && matchLink(making)], { open: index === 0 });
  });
}

/** A sentence for each part, feature or file that isn't made. @param {Api.Manufacture} manufacture */
const leftOut = ({ not_made, failures }) => [
  ...not_made,
  ...Object.entries(failures).map(([name, reason]) => `No ${name}: ${reason}`),
];

/** It stays in view beside Export, however far down the setting is. @param {Api.Making} making */
function settingFlag({ about_settings, manufacture }) {
  const flag = openFlags().find(
    ({ key, message }) => about_settings.includes(key) && !manufacture?.not_made.includes(message),
  );
  return flag && callout(flag.severity, flag.message, h("p", remedy(flag) || flag.advice));
}

/** @param {Api.Making} making */
function parts({ manufacture, files }) {
  if (!manufacture) return h(".parts", hint("Building the shell…"));
  const listed = manufacture.parts;
  /** @param {Api.PrintedPart} part */
  const line = ({ label, mass_g, size_mm }) => [
    label,
    size_mm.map((mm) => fixed(mm, 0)).join(" × "),
    `${fixed(mass_g, 0)} g`,
  ];
  return h(
    ".parts",
    listed.length > 0 && table(["Part", "Size, mm", "If solid"], listed.map(line)),
    files !== "current" && leftOut(manufacture).map((words) => callout("warning", words)),
  );
}

/** @param {Api.Making} making */
function dimensions({ manufacture }) {
  const listed = manufacture?.dimensions ?? [];
  /** @param {Api.Dimension} dimension */
  const line = ({ label, shown, about }) =>
    h(".row.compact", { title: about }, h("span", label), shown.replace(/^-/, "−"));
  return folded("Measured on the parts", listed.length ? listed.map(line) : hint("Nothing yet."));
}

/** What the version's folder holds, or what an export would leave out. @param {Api.Making} making */
function outcome({ files, folder, code, printed, manufacture }) {
  const alerts = openAlerts().length;
  const toFlags = link("Read the flags", () => goTo("flags"));
  const links = h(
    "p.links",
    h("a", documentLink("report.pdf"), "Open the report"),
    link("Show the folder", () => act("show_folder", {}), { title: folder }),
  );
  if (files === "held_back")
    return callout(
      "alert",
      "Exported without the files for printers and carvers, as an alert stands. ",
      toFlags,
      links,
    );
  if (files === "current") {
    const missing = manufacture ? leftOut(manufacture) : [];
    const hasShell = Boolean(manufacture?.parts.length);
    const next = hasShell
      ? ` Print ${manufacture?.parts.length === 1 ? "the shell" : "each part"}, or carve the mould.`
      : manufacture && " There is no shell to print.";
    const mark =
      printed !== null &&
      row(
        "It has been printed",
        toggle(printed, (on) => act("mark_printed", { limb: state.session.limb ?? "", printed: on })),
      );
    return [
      callout(
        missing.length ? "warning" : "check",
        ["Exported.", next, " Its code is ", h("strong", code), "."],
        missing.map((words) => h("p", words)),
        links,
      ),
      mark,
    ];
  }
  return [
    files === "outdated" &&
      callout(
        "warning",
        "No files of this limb are current: those exported earlier have been put aside. Export before you print.",
      ),
    alerts > 0 &&
      callout(
        "alert",
        `${counted(alerts, "alert")} will hold back the files for printers and carvers. `,
        toFlags,
      ),
  ];
}

export function makePanel() {
  const { making } = state;
  if (!making) return panel("waiting", []);
  const note = h("textarea", {
    rows: 3,
    value: making.note,
    "aria-label": "Note for the report",
    onchange: ({ target }) => commit(target, () => act("set_note", { note: target.value })),
  });
  const body = [
    h("h1", `Make the ${making.stage} socket`),
    section(null, parts(making)),
    strengthSection(),
    settingGroups(making),
    dimensions(making),
    folded("Note for the report", note),
    orderSection(making),
  ];
  const exportFiles = () => run("export", {});
  const busy = { disabled: Boolean(state.job) };
  const buttons =
    making.files === "current"
      ? [button("Export again", exportFiles, busy), nextStep("Record a fitting", () => goTo("fitting"))]
      : primary("Export", exportFiles, busy);
  const outdates = making.outdates && callout("warning", making.outdates);
  return panel("make", body, settingFlag(making), outcome(making), outdates, buttons);
}
