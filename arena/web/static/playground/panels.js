// What an observation says: the tally, the checks, the last result, the brief and the grade.

import { byId, html } from "../dom.js";
import { count, percent } from "../format.js";
import { figures } from "../figures.js";
import { cellValue } from "../sheet.js";

export function drawTally({ step_count, max_steps, check_score, checks }) {
  const failing = checks.filter(({ passed }) => !passed).length;
  byId("tally").replaceChildren(
    ...figures({
      "Steps used": `${step_count} of ${max_steps}`,
      "Check score": `${percent(check_score, 0)}%`,
      "Checks failing": `${failing} of ${checks.length}`,
    }),
  );
}

export function drawChecks({ checks, tables }, onPick) {
  const items = checks
    .filter(({ passed }) => !passed)
    .map((check) => {
      const name = `${tables.length > 1 ? `${check.table}: ` : ""}${checkName(check)}`;
      const button = html("button", { type: "button" }, html("span", {}, name), html("b", {}, count(check.failing, "row")));
      button.onclick = () => onPick(check);
      return html("li", {}, button);
    });
  byId("checks").replaceChildren(...(items.length ? items : [html("li", { class: "muted" }, "✓ Every check passes.")]));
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
  return html("details", {}, html("summary", {}, title), html("dl", {}, ...items));
}

export function drawBrief({ task, seed, brief: { description, instructions = [] } }) {
  byId("brief").replaceChildren(
    html("div", { class: "panel-head" }, html("h2", {}, "Brief"), html("p", { class: "muted" }, `${task}, seed ${seed}`)),
    html("p", {}, description),
    html("ul", {}, ...instructions.map((line) => html("li", {}, line))),
  );
}

export function drawGrade(grade) {
  byId("grade").hidden = !grade;
  if (!grade) return;
  const { score, errors_dealt, errors_now, precision, recall, damage, by_fault } = grade;
  const overall = figures(grade.checks_only ? { "Score, by checks alone: the task has no truth": `${percent(score)}%` } : {
    Score: `${percent(score)}%`,
    Errors: `${errors_dealt} → ${errors_now}`,
    Precision: `${percent(precision)}%`,
    Recall: `${percent(recall)}%`,
    "Cells broken": damage.cells_broken,
    "Rows lost": damage.rows_lost,
  });
  const families = Object.entries(by_fault).map(([family, { repaired, dealt }]) =>
    html("li", {}, html("b", {}, family.replaceAll("_", " ")), ` ${repaired} of ${dealt} repaired`),
  );
  byId("grade").replaceChildren(html("h2", {}, "Grade"), html("dl", { class: "figures" }, ...overall), html("ul", {}, ...families));
}
