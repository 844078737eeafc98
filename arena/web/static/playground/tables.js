// The episode's tables, a page at a time: with their failing cells in play, and with the referee's verdicts after it.
// They are read over HTTP, which uses no step.

import { byId, notify, onPress, setOptions } from "../dom.js";
import { createLoader } from "../loader.js";
import { createPager } from "../pager.js";
import { request, requestFile } from "../request.js";
import { saveFile } from "../save.js";
import { showScene } from "../scene.js";
import { PAGE_ROWS, createSheet } from "../sheet.js";
import { createEditor } from "./editor.js";
import { editAt, removeEdits, setEdit } from "./edits.js";
import { drawErrorsLeft } from "./grade.js";
import { checkName } from "./panels.js";
import { rowsInPlay } from "./rows.js";

const IN_PLAY = [["", "all rows"], ["failing", "rows that fail a check"]];
const IN_REVIEW = [["", "rows with an error left"], ["all", "all rows"]];
const FAILING = { "": false, failing: true };

/** `view` has the `table`, `show` and `offset` that are wanted. `onApply` gets a step made of edits. */
export function createTables(view, form, onApply) {
  const [tables, filter] = [byId("table"), byId("failing")];
  const sheet = createSheet("Rows", { id: "sheet", onPick });
  const pager = createPager((offset) => turnTo({ offset }));
  const editor = createEditor({ onChange: drawRows, onClose: focusCell, onApply });
  const loader = createLoader(sheet.element, { ask: ({ path, body }) => request(path, { body }), draw });
  let seen = null;
  // The page in view, while the episode is in play and no other page is on its way.
  let page = null;

  const isReview = () => Boolean(seen.grade) && !seen.grade.checks_only;

  function turnTo(changes) {
    view.update({ offset: 0, ...changes });
    load(true);
  }

  function load(isAnotherPage) {
    const summary = seen.tables.find(({ name }) => name === view.state.table) ?? seen.tables[0];
    setOptions(tables, seen.tables.map(({ name }) => [name, name]), summary.name);
    setOptions(filter, isReview() ? IN_REVIEW : [...IN_PLAY, ...checkOptions()], view.state.show);
    form.useTable(summary);
    editor.hide();
    editor.drawList();
    page = null;
    if (isAnotherPage) pager.clear();
    const body = { episode_key: seen.episode_key, offset: view.state.offset, limit: PAGE_ROWS };
    if (isReview()) {
      const table = view.state.table ? summary.name : null;
      loader.load({ path: "/web/review", body: { ...body, table, rows: filter.value || "wrong" } });
    } else {
      const failing = FAILING[filter.value] ?? filter.value;
      loader.load({ path: "/web/sheet", body: { ...body, table: summary.name, failing }, isAnotherPage });
    }
  }

  /** The check that is chosen stays among them when it has been mended. */
  function checkOptions() {
    const offered = seen.checks.filter(({ id, table, passed }) => table === tables.value && (!passed || id === view.state.show));
    return offered.map((check) => [check.id, `${checkName(check)}${check.passed ? " (passes)" : ""}`]);
  }

  function draw(answer, { isAnotherPage }) {
    if (answer.scene) return drawReview(answer);
    page = answer;
    pager.show(page, PAGE_ROWS);
    drawRows();
    if (isAnotherPage) sheet.revealFirst(".chosen");
  }

  function drawReview({ scene, errors_left }) {
    tables.value = scene.table;
    pager.show(scene, PAGE_ROWS);
    showScene(sheet, scene);
    drawErrorsLeft(errors_left, seen.grade, (table) => turnTo({ table, show: "" }));
  }

  function drawRows() {
    editor.drawList();
    if (!page) return;
    const whenEmpty = { "": "No rows are left.", failing: "✓ No row fails a check." }[filter.value] ?? "✓ No row fails this check.";
    sheet.show(page.columns, rowsInPlay(page, filter.value), whenEmpty);
  }

  function onPick(cell) {
    if (!page || seen.grade) return;
    const column = page.columns[cell.cellIndex - 1] ?? null;
    if (!sheet.body.contains(cell)) return column !== null && form.pickColumn(column);
    const values = page.rows[cell.parentNode.sectionRowIndex];
    const place = { table: page.table, row: values[0], column };
    if (column !== null) return editor.open(place, values[cell.cellIndex], cell);
    if (editAt(place)) removeEdits([place]);
    else setEdit(place, null);
    drawRows();
  }

  function focusCell({ row, column }) {
    sheet.cellAt(row, page.columns.indexOf(column) + 1).focus({ preventScroll: true });
  }

  async function download() {
    const table = tables.value;
    // A workbook, because a spreadsheet would run a CSV's `=...` and `+1...` as formulas.
    const body = { episode_key: seen.episode_key, table, format: "xlsx" };
    try {
      saveFile(`${table}.xlsx`, await requestFile("/download", { body }));
    } catch (error) {
      notify(`The table was not downloaded. ${error.message}`);
    }
  }

  byId("sheet-controls").append(pager.element);
  byId("sheet-box").append(loader.element);
  tables.onchange = () => turnTo({ table: tables.value, show: "" });
  filter.onchange = () => turnTo({ table: tables.value, show: filter.value });
  onPress(byId("download"), download);
  return {
    showCheck({ table, id }) {
      turnTo({ table, show: isReview() ? "" : id });
      byId("tables").scrollIntoView({ block: "nearest" });
    },
    show(observation) {
      const isAnotherEpisode = observation.episode_key !== seen?.episode_key;
      const hasJustEnded = !isAnotherEpisode && observation.grade && !seen.grade;
      seen = observation;
      if (hasJustEnded) view.update({ table: "", show: "", offset: 0 });
      if (isAnotherEpisode || hasJustEnded) filter.replaceChildren();
      byId("key-in-play").hidden = Boolean(seen.grade);
      byId("key-in-review").hidden = !isReview();
      byId("errors-left").hidden = true;
      load(isAnotherEpisode);
    },
  };
}
