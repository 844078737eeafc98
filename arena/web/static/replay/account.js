// What one step did, in words and counts.

import { button, html } from "../dom.js";
import { whole } from "../format.js";

const COUNTED = {
  repaired: ["repaired", "repaired"],
  broken: ["broken", "broken"],
  missed: ["missed", "missed"],
  dropped_rightly: ["repaired", "dropped rightly"],
  dropped_wrongly: ["broken", "dropped wrongly"],
  restored: ["", "rows restored"],
};

/** `hasEnded` says that a rival's episode goes on past this step. `onTable` gets the name of a table that was pressed. */
export function describeStep({ steps, grade }, number, hasEnded, onTable) {
  const { action, ok, message, counts, by_table } = steps[number];
  if (number === 0) return [html("p", {}, steps.length > 1 ? "The tables as dealt." : "This entrant took no step on this drop.")];
  const words = `${hasEnded ? "Ended at step" : "Step"} ${number}. ${ok ? "" : "Refused: "}${message}`;
  const chips = counted(counts).map(({ style, text }) => html("span", { class: `swatch ${style}` }, text));
  return [
    html("code", {}, action),
    html("p", {}, html("span", {}, words), ...chips),
    Object.keys(by_table).length > 1 ? tableButtons(by_table, onTable) : "",
    html("p", { class: "hint" }, whyErrorsDiffer(steps[number - 1], steps[number], grade)),
  ];
}

function counted(counts) {
  const verdicts = Object.keys(COUNTED).filter((verdict) => counts[verdict]);
  return verdicts.map((verdict) => ({ style: COUNTED[verdict][0], text: `${whole(counts[verdict])} ${COUNTED[verdict][1]}` }));
}

function tableButtons(byTable, onTable) {
  const buttons = Object.entries(byTable).map(([table, counts]) => {
    const words = counted(counts).map(({ text }) => text).join(", ");
    return button(`${table}: ${words}`, () => onTable(table), { class: "small", "data-key": table });
  });
  return html("p", {}, ...buttons);
}

/** Empty if the counts account for the change in errors. */
function whyErrorsDiffer(before, { counts, errors }, grade) {
  const rest = errors - before.errors - (counts.broken - counts.repaired - counts.dropped_rightly);
  if (rest === 0) return "";
  const change = `Errors went from ${whole(before.errors)} to ${whole(errors)}, which is ${whole(Math.abs(rest))} ${rest > 0 ? "more" : "fewer"} than these counts make:`;
  if (grade.cost_dealt != null) return `${change} on this task an empty cell costs half an error, and the copies of a record are averaged.`;
  if (counts.dropped_wrongly || counts.restored) return `${change} a row that is lost counts as one error for each of its cells.`;
  return `${change} of duplicates the best copy is graded, and this step made that another copy, with errors of its own.`;
}
