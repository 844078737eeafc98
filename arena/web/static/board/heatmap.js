// Entrants by drops. Each cell has its figure, so the shade is only an aid.

import { replayAddress } from "../address.js";
import { byId, html, setText, userText } from "../dom.js";
import { percent } from "../format.js";

const SHADES = 5;
// A larger table holds up the page each time that a round closes.
const MOST_CELLS = 6_000;

export function drawHeatMap(standings, revealed, tournamentId, hasReplays) {
  const shown = Math.min(revealed.length, Math.ceil(MOST_CELLS / standings.length));
  const drops = revealed.slice(-shown);
  const rows = standings.map(({ name, scores }) => row(name, scores.slice(-shown), drops, hasReplays && tournamentId));
  const body = html("tbody", {}, ...rows);
  const which = shown < revealed.length ? `of the latest ${shown} drops` : "drop";
  setText(byId("heat-key"), `Score on each ${which}, in percent.${hasReplays ? " Each opens its replay." : ""}`);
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

function row(name, scores, drops, replaysOf) {
  const cells = scores.map((score, index) => {
    const { round, drop } = drops[index];
    const title = `Round ${round}, drop ${drop}: ${percent(score)}%`;
    const figure = replaysOf ? html("a", { href: replayAddress(replaysOf, round, drop, name) }, percent(score, 0)) : percent(score, 0);
    return html("td", { class: `shade-${Math.ceil(score * SHADES)}`, title }, figure);
  });
  return html("tr", {}, html("th", { scope: "row" }, userText(name)), ...cells);
}
