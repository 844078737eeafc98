// The table in play, a page at a time. It is read over HTTP, which uses no step.

import { byId, html, setOptions } from "../dom.js";
import { newestOnly, request } from "../json.js";
import { retryDelay } from "../retry.js";
import { cellValue, createPager, sheetTable } from "../sheet.js";
import { checkName } from "./panels.js";

const PAGE_ROWS = 50;
const FILTERS = { all: false, any: true };

export function createTable(form, notify) {
  const [tables, filter] = [byId("table"), byId("failing")];
  const fetchSheet = newestOnly((body) => request("/web/sheet", { body }));
  const pager = createPager(turnTo);
  let seen = null;
  let offset = 0;
  let retry;

  function turnTo(row) {
    offset = row;
    byId("sheet").scrollTop = 0;
    refresh();
  }

  function offerFilters(chosen) {
    const failing = seen.checks.filter(({ table, passed }) => table === tables.value && !passed);
    const each = failing.map((check) => [check.id, checkName(check)]);
    setOptions(filter, [["all", "all rows"], ["any", "rows that fail a check"], ...each], chosen);
    form.useColumns(seen.tables.find(({ name }) => name === tables.value).columns.map(({ name }) => name));
  }

  async function refresh(failures = 0) {
    clearTimeout(retry);
    const failing = FILTERS[filter.value] ?? filter.value;
    try {
      const sheet = await fetchSheet({ episode_key: seen.episode_key, table: tables.value, failing, offset, limit: PAGE_ROWS });
      offset = sheet.offset;
      pager.show(sheet, PAGE_ROWS);
      byId("sheet").replaceChildren(drawSheet(sheet, form));
      if (failures) notify("");
    } catch (error) {
      byId("sheet").replaceChildren();
      notify(`The table could not be shown. ${error.message}`);
      if (error.code === "UNAVAILABLE") retry = setTimeout(() => refresh(failures + 1), retryDelay(failures));
    }
  }

  function pick(table, check) {
    tables.value = table;
    offerFilters(check);
    turnTo(0);
  }

  byId("sheet-controls").append(pager.element);
  tables.onchange = () => pick(tables.value, "all");
  filter.onchange = () => turnTo(0);
  return {
    name: () => tables.value,
    showCheck: ({ table, id }) => pick(table, id),
    show(observation) {
      const isNew = observation.episode_key !== seen?.episode_key;
      seen = observation;
      setOptions(tables, seen.tables.map(({ name }) => [name, name]));
      if (isNew) return pick(tables.value, "all");
      offerFilters();
      refresh();
    },
  };
}

function drawSheet({ columns, rows, failures }, form) {
  const failed = (id, column) =>
    failures
      .filter((each) => each.rows.includes(id) && (column === null ? !each.columns.length : each.columns.includes(column)))
      .map(({ check }) => check.split(":").at(-1));
  const body = rows.map(([id, ...cells]) => {
    const number = marked("th", failed(id, null), link(id, () => form.append("drop_rows", "rows", id)));
    number.scope = "row";
    const shown = cells.map((cell, index) => {
      const element = marked("td", failed(id, columns[index]), cellValue(cell));
      element.onclick = () => getSelection().isCollapsed && form.append("set_cells", "cells", [id, columns[index], cell]);
      return element;
    });
    return html("tr", {}, number, ...shown);
  });
  return sheetTable(columns.map((name) => link(name, () => form.pickColumn(name))), body);
}

const marked = (tag, kinds, content) =>
  html(tag, kinds.length ? { class: "failing", title: `Fails: ${kinds.join(", ")}` } : {}, content);

function link(text, onclick) {
  return Object.assign(html("button", { type: "button", class: "plain" }, text), { onclick });
}
