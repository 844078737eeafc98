// One entrant's episode: its steps as a strip, what the step in view did, and the table after it.

import { html, replaceKeepingFocus } from "../dom.js";
import { figures } from "../figures.js";
import { percent, whole } from "../format.js";
import { createLoader } from "../loader.js";
import { nameElement } from "../name.js";
import { createPager } from "../pager.js";
import { showScene } from "../scene.js";
import { PAGE_ROWS, createSheet } from "../sheet.js";
import { describeStep } from "./account.js";

const SHOWN = { step: "this step", wrong: "errors left", all: "all rows" };

/**
 * `askScene` takes a query and gives a page of a table. `caveat` says why the score does not count, if it does not.
 * `onStep`, `onTable` and `onTurn` get the step, the table or the offset that the reader wants.
 */
export function createPane(replay, { askScene, caveat, onStep, onTable, onTurn }) {
  const { entrant, steps, grade } = replay;
  const bars = steps.map((step, number) => bar(step, number, onStep));
  const strip = html("div", { class: "strip", role: "group", "aria-label": "Score after each step", tabindex: 0 }, ...bars);
  const tally = html("dl", { class: "figures" });
  const account = html("div", { class: "account", "aria-live": "polite" });
  const caption = html("p", {});
  const sheet = createSheet("Rows");
  const pager = createPager(onTurn);
  const loader = createLoader(sheet.element, {
    ask: askScene,
    draw(scene) {
      pager.show(scene, PAGE_ROWS);
      showScene(sheet, scene);
    },
  });

  function show({ step: wanted, table, rows, offset }) {
    const step = Math.min(wanted, steps.length - 1);
    const { score, errors, check_score, counts } = steps[step];
    bars.forEach((each, number) => (each.ariaCurrent = number === step ? "step" : null));
    strip.scrollLeft = bars[step].offsetLeft - (strip.clientWidth - bars[step].offsetWidth) / 2;
    tally.replaceChildren(...figures({ Score: `${percent(score)}%`, Errors: whole(errors), Checks: `${percent(check_score, 0)}%` }));
    replaceKeepingFocus(account, describeStep(replay, step, wanted > step, onTable));
    // A step that bore on no row shows what there is left to do.
    const isIdle = !Object.values(counts).some(Boolean);
    const query = { step, table: table || steps[step].table, rows: rows === "step" && isIdle ? "wrong" : rows };
    caption.replaceChildren(html("b", {}, query.table), html("span", { class: "muted" }, ` · ${SHOWN[query.rows]}`));
    pager.clear();
    loader.load({ ...query, offset, limit: PAGE_ROWS });
  }

  const outcome = html("p", { class: caveat ? "refusal" : "muted" }, caveat || finalScore(grade));
  const element = html(
    "div",
    { class: "panel pane", role: "group", "aria-label": entrant },
    html("div", { class: "pane-head" }, html("div", {}, html("h2", {}, nameElement(entrant)), outcome), tally),
    strip,
    account,
    html("div", {}, html("div", { class: "controls caption" }, caption, pager.element), loader.element),
  );
  return { element, show };
}

function finalScore({ score, ceiling }) {
  const words = `Final score ${percent(score)}%`;
  return ceiling == null ? words : `${words}, where the evidence allows ${percent(ceiling)}%`;
}

function bar({ score, counts }, number, onStep) {
  const harmed = counts.broken + counts.dropped_wrongly > 0;
  const title = `Step ${number}: score ${percent(score)}%${harmed ? ", did harm" : ""}`;
  const button = html("button", { type: "button", title, "aria-label": title, tabindex: -1 }, harmed ? "✗" : "");
  button.style.setProperty("--score", `${score * 100}%`);
  button.onclick = () => onStep(number);
  return button;
}
