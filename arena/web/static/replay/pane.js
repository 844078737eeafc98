// One entrant's episode: its steps as a strip, what the step in view did, and the table after it.

import { html, userText } from "../dom.js";
import { figures } from "../figures.js";
import { percent } from "../format.js";
import { newestOnly } from "../json.js";
import { createPager } from "../sheet.js";
import { sceneTable } from "./scene.js";

const PAGE_ROWS = 50;
const SHOWN = { step: "this step", wrong: "errors left", all: "all rows" };
const COUNTED = {
  repaired: ["repaired", "repaired"],
  broken: ["broken", "broken"],
  missed: ["missed", "missed"],
  dropped_rightly: ["repaired", "dropped rightly"],
  dropped_wrongly: ["broken", "dropped wrongly"],
  restored: ["", "rows restored"],
};

/** `askScene` takes a query and gives a page of a table. `onStep` is called with a step that was clicked. */
export function createPane(replay, askScene, { onStep, onError }) {
  const { entrant, steps, grade } = replay;
  const fetchScene = newestOnly(askScene);
  const bars = steps.map((step, number) => bar(step, number, onStep));
  const tally = html("dl", { class: "figures" });
  const account = html("div", { class: "account", "aria-live": "polite" });
  const caption = html("p", {});
  const sheet = html("div", { class: "sheet", tabindex: 0, role: "group", "aria-label": "Rows" });
  const pager = createPager((offset) => turnTo(offset).catch(onError));
  let query;

  async function turnTo(offset) {
    const scene = await fetchScene({ ...query, offset, limit: PAGE_ROWS });
    caption.replaceChildren(html("b", {}, scene.table), html("span", { class: "muted" }, ` · ${SHOWN[query.rows]}`));
    pager.show(scene, PAGE_ROWS);
    sheet.replaceChildren(scene.total ? sceneTable(scene) : html("p", { class: "empty" }, "None in this table."));
    revealFirstMark(sheet);
  }

  function show({ step: wanted, table, rows }) {
    const step = Math.min(wanted, steps.length - 1);
    const { score, errors, check_score } = steps[step];
    bars.forEach((each, number) => (each.ariaCurrent = number === step ? "step" : null));
    tally.replaceChildren(...figures({ Score: `${percent(score)}%`, Errors: errors, Checks: `${percent(check_score, 0)}%` }));
    account.replaceChildren(...describe(steps, step, wanted > step));
    // A step that bore on no row shows what there is left to do.
    const isIdle = !Object.values(steps[step].counts).some(Boolean);
    query = { step, rows: rows === "step" && isIdle ? "wrong" : rows, ...(table && { table }) };
    turnTo(0).catch(onError);
  }

  const name = html("div", {}, html("h2", {}, userText(entrant)), html("p", { class: "muted" }, `Final score ${percent(grade.score)}%`));
  const element = html(
    "section",
    { class: "panel pane", "aria-label": entrant },
    html("div", { class: "pane-head" }, name, tally),
    html("div", { class: "strip", role: "group", "aria-label": "Score after each step" }, ...bars),
    account,
    html("div", {}, html("div", { class: "controls caption" }, caption, pager.element), sheet),
  );
  return { element, show };
}

function bar({ score, counts }, number, onStep) {
  const harmed = counts.broken + counts.dropped_wrongly > 0;
  const title = `Step ${number}: score ${percent(score)}%${harmed ? ", did harm" : ""}`;
  const button = html("button", { type: "button", title, "aria-label": title, tabindex: -1 }, harmed ? "✗" : "");
  button.style.setProperty("--score", `${score * 100}%`);
  button.onclick = () => onStep(number);
  return button;
}

function describe(steps, number, hasEnded) {
  const { action, ok, message, counts } = steps[number];
  const chips = Object.entries(COUNTED)
    .filter(([verdict]) => counts[verdict])
    .map(([verdict, [style, words]]) => html("span", { class: `swatch ${style}` }, `${counts[verdict]} ${words}`));
  const start = steps.length > 1 ? "The tables as dealt." : "This entrant took no step on this drop.";
  const words = number ? `${hasEnded ? "Ended at step" : "Step"} ${number}. ${ok ? "" : "Refused: "}${message}` : start;
  return [action && html("code", {}, action), html("p", {}, html("span", {}, words), ...chips)];
}

/** A wide table scrolls sideways to the column that the step worked on. */
function revealFirstMark(sheet) {
  const cell = sheet.querySelector("td:is(.repaired, .broken, .missed)");
  sheet.scrollTop = 0;
  if (cell) sheet.scrollLeft = cell.offsetLeft - (sheet.clientWidth - cell.offsetWidth) / 2;
}
