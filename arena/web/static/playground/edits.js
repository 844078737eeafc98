// Cells that were edited and rows that were marked in the table, until a step applies them. They outlive a reload.

import { keptInTab } from "../storage.js";

// An edit is { table, row, column, value }. One whose column is null drops its row.
const kept = keptInTab("playground-edits", []);

const isAt = (place) => (edit) => edit.table === place.table && edit.row === place.row && edit.column === place.column;

export const allEdits = kept.read;

export const editAt = (place) => kept.read().find(isAt(place));

export function setEdit({ table, row, column }, value) {
  removeEdits([{ table, row, column }]);
  kept.write([...kept.read(), { table, row, column, value }]);
}

export function removeEdits(places) {
  kept.write(kept.read().filter((edit) => !places.some((place) => isAt(place)(edit))));
}

/** The edits, gathered into the steps that would apply them: each has its `edits`, its `action` and `onApplied`. */
export function editsAsSteps() {
  const groups = Map.groupBy(kept.read(), ({ table, column }) => `${column === null} ${table}`);
  return Array.from(groups.values(), (edits) => (edits[0].column === null ? dropping(edits) : setting(edits)));
}

function setting(edits) {
  const action = { op: "set_cells", table: edits[0].table, cells: edits.map(({ row, column, value }) => [row, column, value]) };
  // A cell may have been edited again while the step was on its way.
  const onApplied = () => removeEdits(edits.filter((edit) => JSON.stringify(editAt(edit)) === JSON.stringify(edit)));
  return { edits, action, onApplied };
}

function dropping(edits) {
  const action = { op: "drop_rows", table: edits[0].table, rows: edits.map(({ row }) => row) };
  const onApplied = () => removeEdits(kept.read().filter(({ table, row }) => table === action.table && action.rows.includes(row)));
  return { edits, action, onApplied };
}
