// Nobody scrolls a projector, so in projector mode the board shows the rows that fit and turns its own pages.

import { byId, setText } from "../dom.js";
import { pageOf } from "../pager.js";

const PAGE_MS = 10_000;
const NEW_SCORES_MS = 30_000;
const MOST_ROWS = 20;

/** `repaint` is called when the page turns, and before it `onLap` if that was the last page. */
export function createProjector({ repaint, onLap }) {
  let limit = MOST_ROWS;
  let page = { offset: 0, total: 0, rows: [] };
  let offset = 0;
  let timer;

  function turn() {
    offset = page.offset + page.rows.length;
    if (offset >= page.total) {
      offset = 0;
      onLap();
    }
    timer = setTimeout(turn, PAGE_MS);
    repaint();
  }

  function restart(holdMs) {
    clearTimeout(timer);
    offset = 0;
    limit = MOST_ROWS;
    timer = setTimeout(turn, holdMs);
  }

  /** Calls `draw` with fewer and fewer of the entrants, until all that it draws is on the screen. */
  function show(entrants, draw) {
    for (;;) {
      page = pageOf(entrants, offset, limit);
      const [before, after] = [page.offset, page.total - page.offset].map((rows) => Math.ceil(rows / limit));
      setText(byId("page-number"), before + after > 1 ? `Page ${before + 1} of ${before + after}` : "");
      draw(page.rows);
      if (page.rows.length <= 1 || byId("board").getBoundingClientRect().bottom <= innerHeight) return;
      limit = page.rows.length - 1;
    }
  }

  return {
    show,
    start: () => restart(PAGE_MS),
    stop: () => clearTimeout(timer),
    showLeaders: () => restart(NEW_SCORES_MS),
  };
}
