// A page of a table, as the playground and the replays show it.

import { html } from "./dom.js";
import { createTable, headingRow } from "./table.js";

export const PAGE_ROWS = 50;
const LONGEST_SHOWN = 300;
// Spaces at either end, runs of them, and every blank or invisible character but the plain space.
const UNSEEN = /(^ +| +$| {2,}|(?:(?! )[\p{White_Space}\p{Cc}\p{Cf}])+)/u;

/** A cell, so that null, "", 30, "30" and " 30" can all be told apart. */
export function cellValue(cell) {
  if (cell === null) return html("span", { class: "value null" }, "null");
  if (typeof cell !== "string") return html("span", { class: "value typed" }, JSON.stringify(cell));
  if (looksTyped(cell)) return html("span", { class: "value" }, `"${cell}"`);
  const text = cell.length > LONGEST_SHOWN ? `${cell.slice(0, LONGEST_SHOWN)}…` : cell;
  const parts = text.split(UNSEEN).map((part, index) => (index % 2 ? unseen(part) : part));
  return html("bdi", { class: "value" }, ...parts);
}

/** Whether text would read as something else without its quotes. */
export const looksTyped = (text) => /^(|null|true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)$/.test(text);

const unseen = (part) => html("span", { class: "unseen" }, part.replace(/./gsu, (each) => (each === " " ? "·" : "¤")));

/** A table of cells under the row ids. `revealFirst` scrolls to the first cell that a selector finds. `onPick` gets a pressed cell. */
export function createSheet(label, { id, onPick } = {}) {
  const table = createTable(label, { grid: true, class: "sheet", ...(id && { id }) });

  function revealFirst(...selectors) {
    const cell = selectors.map((selector) => table.body.querySelector(selector)).find(Boolean);
    table.element.scrollTop = 0;
    if (cell) table.reveal(cell);
  }

  table.element.onclick = ({ target }) => target.closest("th, td") && onPick?.(target.closest("th, td"));
  return { ...table, revealFirst, show: (columns, rows, whenEmpty) => table.show([headingRow(["Row", ...columns])], rows, whenEmpty) };
}
