// Turning the pages of a table.

import { button, html, setEnabled, setText } from "./dom.js";
import { whole } from "./format.js";

/** The page of `items` that starts at `offset`, or the last page if that is past the end, as the server's are. */
export function pageOf(items, offset, limit) {
  const total = items.length;
  const start = offset < total ? offset : Math.floor(Math.max(0, total - 1) / limit) * limit;
  return { offset: start, total, rows: items.slice(start, start + limit) };
}

/** Makes `element`. `show(page, limit)` says which rows are in view, and `onTurn` gets the offset that is wanted. */
export function createPager(onTurn) {
  let [earlierOffset, laterOffset] = [0, 0];
  const range = html("span", { class: "muted" });
  const earlier = button("‹", () => onTurn(earlierOffset), { "aria-label": "Earlier rows" });
  const later = button("›", () => onTurn(laterOffset), { "aria-label": "Later rows" });

  function show({ offset, total, rows }, limit) {
    laterOffset = offset + rows.length;
    // The server sends fewer than `limit` rows of a very wide table.
    earlierOffset = Math.max(0, offset - (laterOffset < total ? rows.length : limit));
    setText(range, total ? `Rows ${whole(offset + 1)}–${whole(laterOffset)} of ${whole(total)}` : "No rows");
    setEnabled(earlier, offset > 0);
    setEnabled(later, laterOffset < total);
  }

  /** For the time in which another page is on its way. */
  function clear() {
    setText(range, "");
    setEnabled(earlier, false);
    setEnabled(later, false);
  }

  return { element: html("div", { class: "pager" }, range, earlier, later), show, clear };
}
