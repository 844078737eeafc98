// A table of entrants that may be long: searched by name, and shown a page at a time.

import { html } from "./dom.js";
import { searchByName } from "./name.js";
import { createPager, pageOf } from "./pager.js";
import { createTable, headingRow } from "./table.js";
import { createView } from "./view.js";

const PAGE_ROWS = 100;
const MOST_WITHOUT_SEARCH = 7;

/**
 * Makes `element`. `show({ headings, entrants, row, whenEmpty })` draws `row(entrant)` for those in view. The search
 * and the page are kept in the URL, under names that begin with `prefix`.
 */
export function createNameList(label, prefix = "") {
  const [searchKey, offsetKey] = [`${prefix}search`, `${prefix}offset`];
  const view = createView({ [searchKey]: "", [offsetKey]: 0 });
  const table = createTable(label, { class: "list" });
  const search = html("input", { type: "search", "aria-label": `Search ${label.toLowerCase()}`, placeholder: "Search", autocomplete: "off" });
  const pager = createPager((offset) => change({ [offsetKey]: offset }));
  const find = html("div", { class: "controls find", hidden: "" }, search, pager.element);
  let shown;

  function change(changes) {
    view.update(changes);
    show(shown);
  }

  function show(content) {
    shown = content;
    const { headings, entrants, row, whenEmpty } = content;
    const page = pageOf(searchByName(entrants, search.value), view.state[offsetKey], PAGE_ROWS);
    find.hidden = entrants.length <= MOST_WITHOUT_SEARCH && !search.value && document.activeElement !== search;
    pager.show(page, PAGE_ROWS);
    pager.element.hidden = page.total <= PAGE_ROWS;
    const whyEmpty = entrants.length ? `No entrant's name has “${search.value}” in it.` : whenEmpty;
    table.show([headingRow(headings)], page.rows.map(row), whyEmpty);
  }

  search.value = view.state[searchKey];
  search.oninput = () => change({ [searchKey]: search.value, [offsetKey]: 0 });
  return { element: html("div", {}, find, table.element), show };
}
