// Entrants by drops. Each cell has its figure, so the shade is only an aid.

import { byId, html, userText } from "../dom.js";
import { percent } from "../format.js";
import { dropsInOrder, revealedDrops } from "./state.js";

const SHADES = 5;
// A larger table holds up the page each time that a round closes.
const MOST_CELLS = 6_000;

export function drawHeatMap(standings, rounds) {
  const revealed = revealedDrops(standings);
  if (!revealed) {
    return byId("heat").replaceChildren(html("p", { class: "empty" }, "No scores have been revealed yet."));
  }
  const shown = Math.min(revealed, Math.ceil(MOST_CELLS / standings.length));
  const drops = dropsInOrder(rounds).slice(revealed - shown, revealed);
  const body = html("tbody", {}, ...standings.map(({ name, scores }) => row(name, scores.slice(-shown), drops)));
  const caption = shown < revealed ? [html("caption", {}, `The latest ${shown} of ${revealed} drops`)] : [];
  byId("heat").replaceChildren(html("table", {}, ...caption, head(drops), body));
}

function head(drops) {
  const widths = new Map();
  for (const { round } of drops) widths.set(round, (widths.get(round) ?? 0) + 1);
  const rounds = Array.from(widths, ([round, colspan]) =>
    html("th", { scope: "col", colspan, class: "round" }, colspan > 2 ? `Round ${round}` : `R${round}`),
  );
  return html(
    "thead",
    {},
    html("tr", {}, html("td", { rowspan: 2 }), ...rounds),
    html("tr", {}, ...drops.map(({ drop }) => html("th", { scope: "col" }, drop))),
  );
}

function row(name, scores, drops) {
  const cells = scores.map((score, index) => {
    const title = `Round ${drops[index].round}, drop ${drops[index].drop}: ${percent(score)}%`;
    return html("td", { class: `shade-${Math.ceil(score * SHADES)}`, title }, percent(score, 0));
  });
  return html("tr", {}, html("th", { scope: "row" }, userText(name)), ...cells);
}
