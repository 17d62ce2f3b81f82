// The form for one fitting.

import { h } from "../dom.js";
import { act, draft, keepDraft, show } from "../server.js";
import { setUi, state, ui } from "../store.js";
import { choose } from "../view3d/markers.js";
import { field, iconButton, link, section, segments, select, textBox } from "../widgets.js";

export const visit = () => ({ findings: [], ...draft("visit") });
const set = (key, value) => keepDraft("visit", { ...visit(), [key]: value });

export async function addFinding(finding) {
  const { reply } = await act("describe_finding", finding);
  ui.findingKind = null;
  if (reply) set("findings", [...visit().findings, reply]);
}

export async function recordVisit() {
  const { error } = await act("record_visit", { visit: visit() });
  if (!error) show({ anotherVisit: false, findingKind: null });
}

export function dropVisit() {
  ui.anotherVisit = false;
  keepDraft("visit", null);
}

function kindButton({ kind, label, has_place }) {
  const onclick = () =>
    has_place ? setUi({ findingKind: ui.findingKind === kind ? null : kind }) : addFinding({ kind });
  return h("button", { "aria-pressed": ui.findingKind === kind, onclick }, label);
}

function placeChoices() {
  const { kind, needs_place } = state.fitting.kinds.find((each) => each.kind === ui.findingKind);
  const named = select(
    [["", "Or choose a place…"], ...state.fitting.places],
    "",
    (place) => addFinding({ kind, place }),
    { "aria-label": "Place" },
  );
  return h(
    ".where",
    null,
    h("strong", null, "Click the place on the limb"),
    named,
    !needs_place && link("It is the whole socket", () => addFinding({ kind })),
  );
}

function findingRow({ words, position }, index) {
  const remove = () =>
    set(
      "findings",
      visit().findings.filter((_, other) => other !== index),
    );
  const name = h(
    "button",
    { onclick: () => choose(`finding ${index}`, position) },
    h("span.count", null, index + 1),
    words,
  );
  return h("li.finding", null, name, iconButton("close", `Remove: ${words}`, remove));
}

export function visitForm() {
  const values = visit();
  const box = (key, unit) => textBox(values[key], { unit, oninput: (event) => set(key, event.target.value) });
  const scores = Array.from({ length: 11 }, (_, score) => [score, score]);
  const { kinds, drafted } = state.fitting;
  return [
    section(
      ["Comfort", h("small", null, "0 is the worst, 10 the best")],
      segments("Comfort", scores, values.comfort, (score) =>
        set("comfort", score === values.comfort ? null : score),
      ),
    ),
    section(
      "What did you find?",
      h(".chips", null, kinds.map(kindButton)),
      ui.findingKind && placeChoices(),
      drafted.length > 0 && h("ul.list", null, drafted.map(findingRow)),
    ),
    section(
      null,
      h(
        ".stack",
        null,
        h(
          ".grid",
          null,
          field("Socks worn", box("sock_ply", "ply")),
          field("Pistoning", box("pistoning_mm", "mm")),
        ),
        field(
          "Note",
          h("textarea", { rows: 2, value: values.note, oninput: (event) => set("note", event.target.value) }),
        ),
      ),
    ),
  ];
}
