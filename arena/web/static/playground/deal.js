// The form that says which drop to deal.

import { byId, setOptions } from "../dom.js";

const HOW_TO_PUBLISH = "A host makes a task open to practice by importing it with `arena task import --public`.";
const FIELDS = ["task", "seed", "rows"];

export function createDealForm(tasks) {
  const taskCalled = (name) => tasks.find(({ id }) => id === name.split("@")[0]);

  /** Shows the drop that a link asks for. */
  function fill({ task, seed, rows }) {
    const publicFirst = tasks.toSorted((a, b) => a.private - b.private);
    const pairs = publicFirst.map((each) => [each.id, each.private ? `${each.id} (private)` : each.id]);
    const isVersioned = task.includes("@") && taskCalled(task);
    setOptions(byId("task"), isVersioned ? [[task, task], ...pairs] : pairs, task);
    [byId("seed").value, byId("rows").value] = [seed, rows];
    suggestRows();
  }

  function suggestRows() {
    byId("rows").placeholder = taskCalled(byId("task").value)?.rows ?? "";
  }

  /** Empty if the task can be practised. */
  function whyNot(name) {
    const task = taskCalled(name);
    if (!task) return `This server has no task called “${name}”. Pick another. ${HOW_TO_PUBLISH}`;
    return task.private ? `The task ${task.id} is private: it is played in tournaments only. ${HOW_TO_PUBLISH}` : "";
  }

  byId("task").onchange = suggestRows;
  return { fill, whyNot, read: () => Object.fromEntries(FIELDS.map((id) => [id, byId(id).value])) };
}

/** The fields of the reset that deals a drop. */
export const resetFor = ({ task, seed, rows }) => ({
  task,
  seed: readSeed(seed),
  rows: rows ? Number(rows) : null,
  profile: "native",
  practice_token: byId("token").value.trim() || null,
});

const readSeed = (text) => (!text ? null : text.length === 32 ? text : BigInt(text).toString(16).padStart(32, "0"));

export function askForPracticeToken() {
  byId("token").closest("label").hidden = false;
  byId("token").focus();
  return "This server needs its practice token. Ask the host for it, and deal again.";
}
