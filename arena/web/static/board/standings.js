// The table of entrants. A row is kept from frame to frame, and only what changed in it is drawn again.

import { byId, html, setText, userText } from "../dom.js";
import { count } from "../format.js";
import { whenChanged } from "../paint.js";
import { checksCell, intervalCell, placeCell, progressCell, scoreCell } from "./cells.js";
import { dropsInOrder } from "../rounds.js";
import { revealedDrops } from "./state.js";

const MOST_ROOMY_ROWS = 7;
const SLIDE = { duration: 600, easing: "ease-in-out" };

let rows = new Map();

export function drawStandings({ tournament, final, standings, newcomers, progress }) {
  summary(standings, newcomers, tournament.rounds, final);
  arrange(standings, newcomers);
  for (const standing of standings) rows.get(standing.name).draw(standing, tournament, progress);
  for (const name of newcomers) rows.get(name).draw(null, tournament, progress);
}

const summary = whenChanged((standings, newcomers, rounds, final) => {
  const entrants = standings.length + newcomers.length;
  const revealed = revealedDrops(standings);
  const scored = revealed
    ? `${revealed} of ${count(dropsInOrder(rounds).length, "drop")} scored`
    : "scores are revealed as each round closes";
  setText(byId("coverage"), entrants ? `${count(entrants, "entrant")} · ${scored}` : "");
  setText(byId("certainty"), final ? "Final" : "Provisional");
  byId("certainty").classList.toggle("solid", final);
  byId("no-entrants").hidden = entrants > 0;
  byId("standings-table").hidden = entrants === 0;
  byId("standings-table").classList.toggle("roomy", entrants <= MOST_ROOMY_ROWS);
  byId("standings-table").classList.toggle("unscored", !revealed);
});

const arrange = whenChanged((standings, newcomers) => {
  const names = [...standings.map(({ name }) => name), ...newcomers];
  const before = tops();
  rows = new Map(names.map((name) => [name, rows.get(name) ?? createRow(name)]));
  byId("standings-rows").replaceChildren(...Array.from(rows.values(), ({ element }) => element));
  if (!matchMedia("(prefers-reduced-motion)").matches) slide(before, tops());
});

const tops = () => new Map(Array.from(rows.values(), ({ element }) => [element, element.offsetTop]));

function slide(before, after) {
  for (const [element, top] of after) {
    const moved = (before.get(element) ?? top) - top;
    if (moved) element.animate({ transform: [`translateY(${moved}px)`, "none"] }, SLIDE);
  }
}

function createRow(name) {
  const [place, score, interval, progress, checks] = ["place", "score", "interval", "progress", "checks"].map(
    (column) => html("td", { class: column }),
  );
  const entrant = html("th", { scope: "row", class: "entrant" }, userText(name));
  const element = html("tr", {}, place, entrant, score, interval, progress, checks);

  const drawResult = whenChanged((standing) => {
    const scored = standing?.scores.length ? standing : null;
    element.classList.toggle("leader", scored?.rank === 1 && scored.score > 0);
    place.replaceChildren(...placeCell(scored));
    score.replaceChildren(...scoreCell(scored));
    interval.replaceChildren(...intervalCell(scored));
  });
  const drawPlay = whenChanged((standing, tournament, drops) => {
    progress.replaceChildren(...progressCell(standing, tournament, drops));
    checks.replaceChildren(...checksCell(standing, tournament, drops));
  });

  function draw(standing, tournament, progressByName) {
    drawResult(standing);
    drawPlay(standing, tournament, progressByName.get(name));
  }
  return { element, draw };
}
