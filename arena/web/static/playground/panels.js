// What an observation says: the tally, the checks, the last result and the brief.

import { button, byId, html, replaceKeepingFocus, setText } from "../dom.js";
import { figures } from "../figures.js";
import { count, percent } from "../format.js";
import { createPager, pageOf } from "../pager.js";
import { PAGE_ROWS, cellValue } from "../sheet.js";
import { createTable, headingRow, tableRow } from "../table.js";

const FEW_STEPS = 3;

export function drawTally({ step_count, max_steps, check_score, checks, grade }) {
  const failing = checks.filter(({ passed }) => !passed).length;
  byId("tally").replaceChildren(
    ...figures({
      "Steps used": `${step_count} of ${max_steps}`,
      "Check score": `${percent(check_score, 0)}%`,
      "Checks failing": `${failing} of ${checks.length}`,
    }),
  );
  const left = max_steps - step_count;
  const warning = `${count(left, "step")} left. After the last, the tables are graded as they stand. Undo uses a step too.`;
  setText(byId("steps-left"), left <= FEW_STEPS && !grade ? warning : "");
}

export function drawChecks({ checks, tables }, onPick) {
  const items = checks
    .filter(({ passed }) => !passed)
    .map((check) => {
      const pick = button(html("span", {}, `${tables.length > 1 ? `${check.table}: ` : ""}${checkName(check)}`), () => onPick(check));
      pick.append(html("b", {}, count(check.failing, "row")));
      return html("li", { "data-key": check.id }, pick);
    });
  const allPass = html("li", { class: "muted" }, "✓ Every check passes. A cell can pass them all and still be wrong.");
  replaceKeepingFocus(byId("checks"), items.length ? items : [allPass]);
}

export const checkName = ({ columns, kind }) => `${columns.join(" + ") || "whole row"} · ${kind}`;

export function drawResult({ ok, message, values, patterns, statistics }) {
  byId("result").replaceChildren(
    html("p", { class: ok ? "accepted" : "refused" }, `${ok ? "✓" : "✗"} ${message}`),
    tally("Frequent values", values?.map(([value, times]) => [cellValue(value), times])),
    tally("Patterns", patterns),
    tally("Statistics", statistics && Object.entries(statistics).map(([name, value]) => [name, cellValue(value)])),
  );
}

function tally(title, pairs) {
  if (!pairs?.length) return "";
  const items = pairs.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  return html("details", {}, html("summary", {}, title), html("dl", { tabindex: 0 }, ...items));
}

/** Returns a function that shows the rows of a result, such as those of a SELECT, or hides them if it has none. */
export function createSelectedRows() {
  const table = createTable("Rows that the query gave", { grid: true, class: "sheet plain" });
  const pager = createPager(turnTo);
  let result;

  function turnTo(offset) {
    const page = pageOf(result.rows, offset, PAGE_ROWS);
    const rows = page.rows.map((cells, index) => tableRow(index, cells.map((cell) => html("td", {}, cellValue(cell)))));
    table.show([headingRow(result.columns)], rows);
    table.element.scrollTop = 0;
    pager.show(page, PAGE_ROWS);
  }

  byId("selected-controls").append(pager.element);
  byId("selected").append(table.element);
  return (latest) => {
    result = latest;
    byId("selected").hidden = !result.columns;
    if (!result.columns) return;
    setText(byId("selected-title"), result.truncated ? "The first rows that the query gave" : "Rows that the query gave");
    turnTo(0);
    byId("selected").scrollIntoView({ block: "nearest" });
  };
}

export function drawBrief({ task, seed, brief: { description, instructions = [] } }) {
  setText(byId("dealt"), `${task}, seed ${seed}`);
  byId("brief-text").replaceChildren(html("p", {}, description), html("ul", {}, ...instructions.map((line) => html("li", {}, line))));
}
