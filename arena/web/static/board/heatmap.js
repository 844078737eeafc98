// Entrants by drops. Each cell has its figure, so the shade is only an aid.

import { byId, html, setText, userText } from "../dom.js";
import { percent } from "../format.js";
import { dropsInOrder } from "../rounds.js";
import { revealedDrops } from "./state.js";

const SHADES = 5;
// A larger table holds up the page each time that a round closes.
const MOST_CELLS = 6_000;

export function drawHeatMap(standings, rounds) {
  const revealed = revealedDrops(standings);
  if (!revealed) return;
  const shown = Math.min(revealed, Math.ceil(MOST_CELLS / standings.length));
  const drops = dropsInOrder(rounds).slice(revealed - shown, revealed);
  const body = html("tbody", {}, ...standings.map(({ name, scores }) => row(name, scores.slice(-shown), drops)));
  setText(byId("heat-key"), `Score on each ${shown < revealed ? `of the latest ${shown} drops` : "drop"}, in percent`);
  byId("heat").replaceChildren(html("table", {}, head(drops), body));
  byId("heat").scrollLeft = byId("heat").scrollWidth; // Nobody scrolls a projector to the newest round.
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
