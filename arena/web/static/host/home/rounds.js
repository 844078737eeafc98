// The rounds of the tournament that is being built.

import { confirmLoss } from "../../confirm.js";
import { byId, html, onPress, setEnabled, setOptions, setText } from "../../dom.js";
import { copyOf, fillFields, readFields } from "../form.js";
import { inSeconds } from "../time.js";

/** A round as the server takes it, from the values of its fields. */
export const roundSpec = ({ length, unit, ...settings }) => ({ ...settings, duration_s: inSeconds({ length, unit }) });

/** Keeps a fieldset for each round in `box`. `onChange` is called when one comes or goes. Call `offer` first. */
export function createRounds(box, onChange) {
  let tasks = [];
  let operations = [];

  const read = () => Array.from(box.children, readFields);

  function offer(latestTasks, latestOperations) {
    tasks = latestTasks.filter(({ checks_only }) => !checks_only);
    operations = latestOperations.filter((name) => name !== "submit");
    for (const round of box.children) offerTasks(round);
  }

  function offerTasks(round) {
    const pairs = tasks.map((task) => [task.id, task.private ? `${task.id} (private)` : task.id]);
    setOptions(round.elements.task, [["", "Choose one"], ...pairs]);
  }

  function createRound(values) {
    const round = copyOf(byId("round"));
    offerTasks(round);
    for (const list of round.querySelectorAll("[data-list]")) {
      list.append(...operations.map((value) => checkbox(list.dataset.list, value)));
    }
    fillFields(round, values);
    round.oninput = () => showWhatApplies(round);
    onPress(round.querySelector(".remove"), () => remove(round));
    showWhatApplies(round);
    for (const details of round.querySelectorAll("details")) details.open = hasSettings(details);
    return round;
  }

  function showWhatApplies(round) {
    const { task, rows, max_steps, warmup, hand_in, live_scores, max_edits } = round.elements;
    const chosen = tasks.find(({ id }) => id === task.value);
    rows.placeholder = chosen?.private ? "All" : (chosen?.rows ?? "");
    max_steps.placeholder = chosen?.max_steps ?? "";
    use(round.querySelector(".quotas"), warmup.checked);
    use(round.querySelector(".hosted"), hand_in.checked);
    live_scores.disabled = warmup.checked;
    use(round.querySelector(".free"), max_edits.value !== "");
  }

  function fill(rounds) {
    box.replaceChildren(...rounds.map(createRound));
    renumber();
  }

  /** A new round begins as a copy of the last, so that its limits are typed once. */
  function add() {
    box.append(createRound({ ...read().at(-1), warmup: false }));
    renumber();
    box.lastChild.elements.task.focus();
    onChange();
  }

  async function remove(round) {
    const question = `Remove ${round.querySelector("legend").textContent.toLowerCase()}?`;
    if (!(await confirmLoss({ question, consequence: "Its settings are lost.", action: "Remove it" }))) return;
    round.remove();
    renumber();
    byId("add-round").focus();
    onChange();
  }

  function renumber() {
    for (const [index, round] of [...box.children].entries()) {
      setText(round.querySelector("legend"), `Round ${index + 1}`);
      setEnabled(round.querySelector(".remove"), box.children.length > 1);
    }
  }

  return { offer, read, fill, add };
}

const checkbox = (name, value) => html("label", { class: "check" }, html("input", { type: "checkbox", name, value }), value);

const hasSettings = (box) => [...box.querySelectorAll("input")].some(({ type, checked, value }) => (type === "checkbox" ? checked : value));

function use(fieldset, isUsed) {
  fieldset.disabled = fieldset.hidden = !isUsed;
}
