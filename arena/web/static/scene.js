// A page of a table with the referee's verdicts on it.

import { html } from "./dom.js";
import { cellValue } from "./sheet.js";
import { tableRow } from "./table.js";

const ROW_VERDICTS = {
  extra: ["wrong", "should be gone"],
  dropped_rightly: ["repaired", "dropped rightly"],
  dropped_wrongly: ["broken", "dropped wrongly"],
  restored: ["", "restored"],
  gone: ["", "gone"],
  lost: ["wrong", "lost"],
};

export function showScene(sheet, { columns, rows }) {
  sheet.show(columns, rows.map((each) => row(each, columns)), "None in this table.");
  sheet.revealFirst("td:is(.broken, .missed)", "td.repaired");
}

function row({ id, verdict, cells, marks, copy_of }, columns) {
  const [style, usualWords] = ROW_VERDICTS[verdict] ?? [];
  const words = copy_of === null ? usualWords : `copy of row ${copy_of}`;
  const number = html("th", { scope: "row" }, `${id} `, words ? html("span", { class: `swatch ${style}` }, words) : "");
  const markOf = (column) => (Object.hasOwn(marks, column) ? marks[column] : null);
  return tableRow(id, [number, ...cells.map((each, index) => cell(each, markOf(columns[index])))], { "data-verdict": verdict });
}

function cell(value, mark) {
  if (!mark) return html("td", {}, cellValue(value));
  const { verdict, before, truth } = mark;
  const note = (words, other) => html("small", {}, `${words} `, cellValue(other));
  const changed = JSON.stringify(before) !== JSON.stringify(value);
  return html(
    "td",
    { class: verdict, title: verdict },
    cellValue(value),
    changed && verdict !== "broken" ? note("was", before) : "",
    verdict === "repaired" ? "" : note("right:", truth),
  );
}
