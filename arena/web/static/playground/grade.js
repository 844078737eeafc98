// The grade of an episode that is over, with what each figure means.

import { button, byId, html, replaceKeepingFocus } from "../dom.js";
import { figures } from "../figures.js";
import { count, percent, whole } from "../format.js";

const isByCost = (grade) => grade.cost_dealt != null;

export function drawGrade(grade) {
  byId("grade").hidden = !grade;
  if (!grade) return;
  const parts = grade.checks_only ? byChecks(grade) : byTruth(grade);
  byId("grade").replaceChildren(html("h2", {}, "Grade"), ...parts);
}

const figureList = (named) => html("dl", { class: "figures" }, ...figures(named));

const byChecks = ({ score }) => [figureList({ "Score, by checks alone: the task has no truth": `${percent(score)}%` })];

function byTruth(grade) {
  const { score, ceiling, errors_dealt, errors_now, precision, recall, damage, by_fault } = grade;
  const { cells_changed, cells_repaired, cells_wrong } = grade;
  const overall = figureList({
    Score: `${percent(score)}%`,
    ...(ceiling != null && { "Best that the evidence allows": `${percent(ceiling)}%` }),
    Errors: `${whole(errors_dealt)} → ${whole(errors_now)}`,
    Precision: `${percent(precision)}%`,
    Recall: `${percent(recall)}%`,
    "Cells broken": whole(damage.cells_broken),
    "Rows lost": whole(damage.rows_lost),
  });
  const meanings = html(
    "p",
    {},
    html("b", {}, "Score"),
    " is the share of the errors that you removed. ",
    html("b", {}, "Precision"),
    `: of the ${count(cells_changed, "cell")} that you changed, you repaired ${whole(cells_repaired)}. `,
    html("b", {}, "Recall"),
    `: of the ${count(cells_wrong, "wrong cell")} that you were dealt, you repaired ${whole(cells_repaired)}.`,
  );
  const families = Object.entries(by_fault).map(([family, { repaired, dealt }]) =>
    html("li", {}, html("b", {}, family.replaceAll("_", " ")), ` ${whole(repaired)} of ${whole(dealt)} repaired`),
  );
  return [overall, meanings, html("ul", {}, ...families), html("p", { class: "muted" }, howErrorsAddUp(grade))];
}

function howErrorsAddUp(grade) {
  const { errors_dealt, cells_wrong, by_fault } = grade;
  const inFamilies = Object.values(by_fault).reduce((sum, { dealt }) => sum + dealt, 0);
  const dealt = isByCost(grade)
    ? "On this task errors are a cost: an empty cell costs half, and the copies of a record are averaged."
    : `The ${count(errors_dealt, "error")} dealt were ${count(cells_wrong, "wrong cell")} and ${count(errors_dealt - cells_wrong, "row")} too many.`;
  if (inFamilies === errors_dealt) return dealt;
  const cause = isByCost(grade) ? "each is rounded, and a cell may have faults of several" : "a cell with several faults counts in each";
  return `${dealt} The families add up to ${whole(inFamilies)}, not ${whole(errors_dealt)}, because ${cause}.`;
}

/** Says where the errors are that the grade counts. `onTable` gets the name of a table that was pressed. */
export function drawErrorsLeft(byTable, grade, onTable) {
  const withErrors = Object.entries(byTable).filter(([, left]) => inWords(left));
  const buttons = withErrors.map(([table, left]) => button(`${table}: ${inWords(left)}`, () => onTable(table), { "data-key": table }));
  const words = withErrors.length ? `${count(grade.errors_now, "error")} left${isByCost(grade) ? ", by cost" : ""}:` : "✓ No error is left.";
  const aboutLostRows = grade.damage.rows_lost ? "A lost row counts as one error for each of its cells." : "";
  replaceKeepingFocus(byId("errors-left"), [html("b", {}, words), ...buttons, aboutLostRows]);
  byId("errors-left").hidden = false;
}

function inWords({ missed, broken, extra_rows, lost_rows }) {
  const parts = [
    missed && `${count(missed, "cell")} missed`,
    broken && `${count(broken, "cell")} broken`,
    extra_rows && `${count(extra_rows, "row")} too many`,
    lost_rows && `${count(lost_rows, "row")} lost`,
  ];
  return parts.filter(Boolean).join(", ");
}
