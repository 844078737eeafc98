// The one table of every page. It scrolls inside its own box, and the focus stays on its cell through an update.

import { html, replaceKeepingFocus, setText } from "./dom.js";

const PAGE_KEY_ROWS = 10;
const PRESS_KEYS = ["Enter", " ", "F2"];
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-PAGE_KEY_ROWS, 0],
  PageDown: [PAGE_KEY_ROWS, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** A row of column headings. Each is text, an element to put in a heading, or a cell that is ready. */
export function headingRow(headings, key = "headings") {
  const cells = headings.map((each) => (each instanceof HTMLTableCellElement ? each : html("th", { scope: "col" }, each)));
  return html("tr", { "data-key": key }, ...cells);
}

/** A row that is known by `key` from one update to the next. Each cell is as in `headingRow`; the first is a heading. */
export function tableRow(key, cells, attributes = {}) {
  const made = cells.map((each, index) => {
    if (each instanceof HTMLTableCellElement) return each;
    return index ? html("td", {}, each) : html("th", { scope: "row" }, each);
  });
  return html("tr", { "data-key": key, ...attributes }, ...made);
}

/**
 * Makes `element`, a box with a table in it. `show(headingRows, rows, whenEmpty)` replaces what it holds.
 *
 * A `grid` is one stop for Tab: the arrow keys move among its cells, and Enter clicks the cell or the link in it.
 */
export function createTable(label, { grid = false, ...attributes } = {}) {
  const [head, body] = [html("thead", {}), html("tbody", {})];
  const table = html("table", { "aria-label": label, ...(grid && { role: "grid" }) }, head, body);
  const empty = html("p", { class: "empty", hidden: "" });
  const element = html("div", { role: "group", "aria-label": label, tabindex: grid ? -1 : 0, ...attributes }, table, empty);
  element.classList.add("table-box");
  let tabStop = null;

  function show(headingRows, rows, whenEmpty = "No rows.") {
    if (grid) [...headingRows, ...rows].forEach(makeCellsFocusable);
    table.hidden = !rows.length;
    empty.hidden = rows.length > 0;
    setText(empty, whenEmpty);
    replaceKeepingFocus(head, headingRows);
    replaceKeepingFocus(body, rows);
    if (grid && !table.contains(tabStop)) moveTabStop(cellAt(tabStop?.parentNode.dataset.key, tabStop?.cellIndex) ?? rows[0]?.cells[0]);
  }

  function cellAt(key, column) {
    return [...body.rows].find(({ dataset }) => dataset.key === String(key))?.cells[column];
  }

  function moveTabStop(cell) {
    if (tabStop) tabStop.tabIndex = -1;
    tabStop = cell;
    if (cell) cell.tabIndex = 0;
  }

  /** Scrolls the box, and not the page, until `cell` is clear of the headings that stay in place. */
  function reveal(cell) {
    const [box, own] = [element.getBoundingClientRect(), cell.getBoundingClientRect()];
    const left = box.left + element.clientLeft + (cell.cellIndex ? cell.parentNode.cells[0].offsetWidth : 0);
    const top = box.top + element.clientTop + (body.contains(cell) ? head.offsetHeight : 0);
    element.scrollLeft += Math.min(own.left - left, Math.max(0, own.right - box.left - element.clientWidth));
    element.scrollTop += Math.min(own.top - top, Math.max(0, own.bottom - box.top - element.clientHeight));
  }

  function onKey(event) {
    const cell = event.target;
    if (!(cell instanceof HTMLTableCellElement) || event.altKey || event.metaKey) return;
    if (PRESS_KEYS.includes(event.key)) {
      event.preventDefault();
      (cell.querySelector("a") ?? cell).click();
    } else if (event.key in MOVES) {
      event.preventDefault();
      const [down, across] = MOVES[event.key];
      const row = nearest(table.rows, cell.parentNode.rowIndex + down);
      const next = nearest(row.cells, cell.cellIndex + across);
      next.focus();
      reveal(next);
    }
  }

  if (grid) {
    table.addEventListener("keydown", onKey);
    table.addEventListener("focusin", ({ target }) => moveTabStop(target.closest("th, td")));
  }
  return { element, body, show, cellAt, reveal };
}

function makeCellsFocusable(row) {
  for (const each of row.querySelectorAll("th, td, a")) each.tabIndex = -1;
}

const nearest = (items, index) => items[Math.max(0, Math.min(index, items.length - 1))];
