// The rows of a table in play: what fails a check, and what has been edited.

import { html } from "../dom.js";
import { cellValue } from "../sheet.js";
import { tableRow } from "../table.js";
import { allEdits } from "./edits.js";

/** `page` is what `/web/sheet` gave. The cells that fail the check called `chosenCheck` get the class "chosen". */
export function rowsInPlay({ table, columns, rows, failures }, chosenCheck) {
  const edits = Map.groupBy(allEdits().filter((edit) => edit.table === table), ({ row }) => row);

  return rows.map(([id, ...values]) => {
    const failed = failures.filter((failure) => failure.rows.includes(id));
    const editOf = (column) => edits.get(id)?.find((edit) => edit.column === column);
    const number = html("th", { scope: "row" }, id);
    markFailures(number, failed.filter((failure) => !failure.columns.length), chosenCheck);
    const cells = columns.map((column, index) => {
      const edit = editOf(column);
      if (edit) return html("td", { class: "edited", title: "Edited, and not yet applied" }, cellValue(edit.value));
      const cell = html("td", {}, cellValue(values[index]));
      markFailures(cell, failed.filter((failure) => failure.columns.includes(column)), chosenCheck);
      return cell;
    });
    return tableRow(id, [number, ...cells], editOf(null) ? { class: "to-drop" } : {});
  });
}

function markFailures(cell, failures, chosenCheck) {
  if (!failures.length) return;
  cell.classList.add("failing");
  cell.classList.toggle("chosen", failures.some(({ check }) => check === chosenCheck));
  cell.title = `Fails: ${failures.map(({ check }) => check.split(":").at(-1)).join(", ")}`;
}
