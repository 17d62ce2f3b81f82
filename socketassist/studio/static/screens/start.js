import { ask } from "../dialog.js";
import { h } from "../dom.js";
import { chooseFiles } from "../files.js";
import { icon } from "../icons.js";
import { run } from "../server.js";
import { state } from "../store.js";
import { button, capital, hint, link, primary, section } from "../widgets.js";

async function discard({ id, name }) {
  const agreed = await ask(
    "Discard this work?",
    h("p", null, `The unsaved work on ${name} can't be brought back.`),
    { discard: "Discard" },
  );
  if (agreed) run("recover", { name: id, discard: true });
}

function unsavedWork(work) {
  const words = h(
    "div",
    null,
    h("strong", null, work.name),
    h("small", null, "Unsaved work from an earlier run"),
  );
  return h(
    ".recovery",
    null,
    icon("reset"),
    words,
    link("Discard", () => discard(work)),
    button("Recover", () => run("recover", { name: work.id })),
  );
}

function recentCase({ path, name, folder }) {
  const words = h("div", null, h("strong", null, name), h("small", null, folder));
  return h(
    "button.recent",
    { onclick: () => run("open_recent", { path }), title: path },
    icon("file"),
    words,
  );
}

export function startScreen() {
  const { unsaved, recent, kinds } = state.start;
  const demo = (level) => button(capital(level), () => run("open_demo", { level }));
  return h(
    ".start",
    null,
    h("h1", null, "From a scan to a socket"),
    h(
      "p.lead",
      null,
      "It finds the anatomy, proposes a socket and explains it. You shape it, and you decide.",
    ),
    unsaved.map(unsavedWork),
    h(
      ".drop-zone",
      null,
      icon("upload"),
      h("strong", null, "Drop a scan or a saved case here"),
      hint(`${kinds}. For colour, bring its texture files along.`),
      primary("Choose a file", () => chooseFiles()),
    ),
    h(
      ".demo",
      null,
      h(
        "div",
        null,
        h("strong", null, "Try a demo patient"),
        h("small", null, "A synthetic limb. No file is needed."),
      ),
      state.session.levels.map(demo),
    ),
    recent.length > 0 && section("Recent cases", h(".recents", null, recent.map(recentCase))),
    h(
      "p.fine-print",
      null,
      icon("lock"),
      "Everything stays on this computer. It supports a prosthetist's judgement, and is not a certified device.",
    ),
  );
}
