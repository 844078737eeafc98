// The form for a new tournament. What is typed in it is kept in the browser until the tournament is created.

import { tournamentPath } from "../../address.js";
import { confirmLoss } from "../../confirm.js";
import { byId, html, onPress } from "../../dom.js";
import { fillFields, onSubmit, readFields, unfold } from "../form.js";
import { draft, keepJoinCode, warningsOf } from "../handover.js";
import { post } from "../session.js";
import { inUtc } from "../time.js";
import { createRounds, roundSpec } from "./rounds.js";

// A refusal names its setting, as in `frozen_rounds`, `rounds[1].rows` or `$.rounds[1].rows`.
const NAMED_KEY = /`(?:\$\.)?(?:rounds\[(\d+)\]\.)?(\w+)`/g;

/** Returns a function that takes the server's `tournaments`, `tasks` and `operations`, to choose among. */
export function createBuilder(form) {
  const rounds = createRounds(byId("round-list"), keepDraft);
  let isFilled = false;

  function keepDraft() {
    enableWhatApplies();
    draft.write({ plan: readFields(form), rounds: rounds.read() });
  }

  function enableWhatApplies() {
    const { series, drop_worst, join_code, late_joining } = form.elements;
    drop_worst.disabled = !series.value;
    late_joining.disabled = !join_code.checked;
  }

  function fill(values) {
    form.reset();
    fillFields(form, values?.plan ?? {});
    rounds.fill(values?.rounds ?? [{}]);
    enableWhatApplies();
  }

  async function create(plan) {
    const spec = { ...plan, starts_at: inUtc(plan.starts_at), rounds: rounds.read().map(roundSpec) };
    const { id, join_code, warnings } = await post("/tournaments", spec);
    keepJoinCode(id, join_code);
    warningsOf(id).write(warnings);
    draft.write(null);
    fill(null);
    // Once the form has stopped being busy, so that the browser does not ask before leaving.
    setTimeout(() => location.assign(`${tournamentPath(id)}/host`));
  }

  function pointAtSetting({ message }) {
    for (const [, round, key] of message.matchAll(NAMED_KEY)) {
      const field = (round ? byId("round-list").children[round] : form).querySelector(`[name=${CSS.escape(key)}]`);
      if (!field) continue;
      unfold(field);
      field.setCustomValidity(message);
      field.reportValidity();
      form.addEventListener("input", () => field.setCustomValidity(""), { once: true });
      field.addEventListener("blur", () => field.setCustomValidity(""), { once: true });
      return;
    }
  }

  async function startAgain() {
    const consequence = "The name, the description and the rounds that you have typed are lost.";
    if (!(await confirmLoss({ question: "Clear this form?", consequence, action: "Clear it" }))) return;
    draft.write(null);
    fill(null);
  }

  onSubmit(form, create, { onRefusal: pointAtSetting, isKept: true });
  form.addEventListener("input", keepDraft);
  onPress(byId("add-round"), rounds.add);
  onPress(byId("clear-builder"), startAgain);

  return function offer({ tournaments, tasks, operations }) {
    const series = new Set(tournaments.map((each) => each.series).filter(Boolean));
    byId("known-series").replaceChildren(...Array.from(series, (value) => html("option", { value })));
    rounds.offer(tasks, operations);
    if (!isFilled) fill(draft.read());
    isFilled = true;
  };
}
