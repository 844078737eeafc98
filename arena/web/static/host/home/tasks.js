// The tasks that the server has, and the form that makes one from a table.

import { byId, html } from "../../dom.js";
import { whole } from "../../format.js";
import { nameElement } from "../../name.js";
import { createTable, headingRow, tableRow } from "../../table.js";
import { onSubmit, showNotes } from "../form.js";
import { post } from "../session.js";
import { createReading, encodeFile } from "../upload.js";

/** `onImport` is called when there is a new task. Returns a function that draws the list. */
export function createTasks(onImport) {
  const form = byId("import");
  const reading = createReading(form);
  const table = createTable("Tasks", { class: "list" });
  byId("tasks").append(table.element);

  async function importTable({ id, file, truth, pack, kind, public: isPublic }) {
    showNotes(byId("import-notes"), []);
    const { task, summary, notes } = await post("/tasks/import", {
      id,
      file: await encodeFile(file),
      truth: truth && (await encodeFile(truth)),
      expert: kind === "expert",
      packs: pack ? [await encodeFile(pack)] : [],
      no_truth: kind === "no_truth",
      public: isPublic,
      reading: reading.read(),
    });
    form.reset();
    askForFiles();
    showNotes(byId("import-notes"), notes);
    onImport();
    return `Made the task ${task.id}: ${summary}.`;
  }

  function askForFiles() {
    const { kind, truth, pack } = form.elements;
    truth.disabled = truth.closest("label").hidden = kind.value !== "pair";
    pack.disabled = pack.closest("label").hidden = kind.value !== "expert";
  }

  onSubmit(form, importTable, { onRefusal: reading.onRefusal });
  form.elements.kind.onchange = askForFiles;
  askForFiles();
  return (tasks) => table.show([headingRow(["Task", "Difficulty", "Rows"])], privateFirst(tasks).map(taskRow));
}

const privateFirst = (tasks) => tasks.toSorted((a, b) => b.private - a.private);

function taskRow(task) {
  const name = html("div", {}, nameElement(task.id), html("small", {}, `${task.title}${useOf(task)}`));
  return tableRow(task.id, [name, task.difficulty, whole(task.rows)]);
}

function useOf(task) {
  if (task.checks_only) return " · for practice only";
  return task.private ? " · private" : "";
}
