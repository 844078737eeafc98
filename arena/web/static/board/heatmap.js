// Entrants by drops. Each cell has its figure, so the shade is only an aid.

import { replayAddress } from "../address.js";
import { byId, html, setText } from "../dom.js";
import { percent } from "../format.js";
import { nameElement } from "../name.js";
import { whenChanged } from "../paint.js";
import { hasEnded } from "../rounds.js";
import { createTable, headingRow, tableRow } from "../table.js";

const SHADES = 5;
// A larger table holds up the page each time that a round closes.
const MOST_CELLS = 6_000;

/** Fills `box`. Returns a function that draws the scores of the entrants who are `shown`. */
export function createHeatMap(box) {
  const table = createTable("Drop by drop", { grid: true, id: "heat", class: "matrix" });
  const showNewest = whenChanged(() => (table.element.scrollLeft = table.element.scrollWidth));
  box.prepend(table.element);

  return function draw({ tournament, drops: revealed }, shown, { labels, me }) {
    const hasReplays = hasEnded(tournament);
    const columns = Math.min(revealed.length, Math.ceil(MOST_CELLS / shown.length));
    const drops = revealed.slice(-columns);
    const rows = shown.map(({ name, scores }) => {
      const cells = scores.slice(-columns).map((score, index) => cell(score, drops[index], hasReplays && tournament.id, name));
      return tableRow(name, [nameElement(name, labels.get(name)), ...cells], name === me ? { class: "mine" } : {});
    });
    const which = columns < revealed.length ? `of the latest ${columns} drops` : "drop";
    const opens = tournament.published ? " Each opens its replay." : " Each opens its replay, for the host.";
    setText(byId("heat-key"), `Score on each ${which}, in percent.${hasReplays ? opens : ""}`);
    table.show(headings(drops), rows, "No entrant to show.");
    showNewest(revealed.length);
  };
}

function headings(drops) {
  const widths = new Map();
  for (const { round } of drops) widths.set(round, (widths.get(round) ?? 0) + 1);
  const rounds = Array.from(widths, ([round, colspan]) =>
    html("th", { scope: "col", colspan, class: "round" }, colspan > 2 ? `Round ${round}` : `R${round}`),
  );
  return [headingRow([html("td", {}), ...rounds], "rounds"), headingRow([html("td", {}), ...drops.map(({ drop }) => drop)])];
}

function cell(score, { round, drop }, replaysOf, name) {
  const title = `Round ${round}, drop ${drop}: ${percent(score)}%`;
  const figure = replaysOf ? html("a", { href: replayAddress(replaysOf, round, drop, name) }, percent(score, 0)) : percent(score, 0);
  return html("td", { class: `shade-${Math.ceil(score * SHADES)}`, title }, figure);
}
