// A page of a table, as the playground and the replays show it.

import { html } from "./dom.js";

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

export function sheetTable(headings, rows) {
  const head = html("tr", {}, ...["Row", ...headings].map((heading) => html("th", { scope: "col" }, heading)));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
}

/** Buttons that stay in the page, so that they keep the focus. `show` says which rows are in view. */
export function createPager(onTurn) {
  const range = html("span", { class: "muted" });
  const earlier = html("button", { type: "button", "aria-label": "Earlier rows" }, "‹");
  const later = html("button", { type: "button", "aria-label": "Later rows" }, "›");

  function show({ offset, total, rows }, limit) {
    const end = offset + rows.length;
    const [first, last, all] = [offset + 1, end, total].map((number) => number.toLocaleString("en"));
    range.textContent = total ? `Rows ${first}–${last} of ${all}` : "No rows";
    earlier.disabled = offset === 0;
    later.disabled = end >= total;
    earlier.onclick = () => onTurn(Math.max(0, offset - (end < total ? rows.length : limit)));
    later.onclick = () => onTurn(end);
  }
  return { element: html("div", { class: "pager" }, range, earlier, later), show };
}
