// "This one fits", wherever it is offered.

import { ask, IN_QUESTION } from "../dialog.js";
import { h } from "../dom.js";
import { act } from "../server.js";
import { state } from "../store.js";

/** Accept the open version. It asks first, and says why, unless the fittings suggest that. */
export function accept() {
  const args = { version: state.case.number, accepted: true };
  const reasons = state.fitting?.reasons_to_ask ?? [];
  if (!reasons.length) return act("set_accepted", args);
  ask(
    `Accept version ${args.version}?`,
    reasons.map((words) => h("p", words)),
    { "Accept it anyway": () => act("set_accepted", args, IN_QUESTION) },
    { dangerous: true },
  );
}
