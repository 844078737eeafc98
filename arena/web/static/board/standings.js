// The table of entrants. A row is kept from frame to frame, and only what changed in it is drawn again.

import { byId, html, setText, userText } from "../dom.js";
import { count } from "../format.js";
import { whenChanged } from "../paint.js";
import { checksCell, intervalCell, placeCell, progressCell, scoreCell } from "./cells.js";
import { checkScore, dropsThatCount, inLiveOrder } from "./state.js";

const MOST_ROOMY_ROWS = 7;
const SLIDE = { duration: 600, easing: "ease-in-out" };

let rows = new Map();

export function drawStandings(board) {
  const { tournament, final, drops, newcomers, progress } = board;
  const entrants = new Map(inLiveOrder(board).map((standing) => [standing.name, standing]));
  for (const name of newcomers) if (!entrants.has(name)) entrants.set(name, null);
  summary(entrants.size, drops.length, tournament, final);
  arrange([...entrants.keys()]);
  for (const [name, standing] of entrants) {
    rows.get(name).draw(standing, tournament, progress.get(name), checkScore(board, name));
  }
}

const summary = whenChanged((entrants, revealed, tournament, final) => {
  const isCancelled = tournament.phase === "cancelled";
  const isFrozen = tournament.round > tournament.rounds.length - tournament.frozen_rounds;
  const unscored = isCancelled ? "no drop scored" : `scores are revealed ${isFrozen ? "by the host" : "as each round closes"}`;
  const scored = revealed ? `${revealed} of ${count(dropsThatCount(tournament), "drop")} scored` : unscored;
  setText(byId("coverage"), entrants ? `${count(entrants, "entrant")} · ${scored}` : "");
  setText(byId("certainty"), final ? "Final" : isCancelled ? "Cancelled" : "Provisional");
  byId("certainty").classList.toggle("solid", final);
  byId("no-entrants").hidden = entrants > 0;
  byId("standings-table").hidden = entrants === 0;
  byId("standings-table").classList.toggle("roomy", entrants <= MOST_ROOMY_ROWS);
  byId("standings-table").classList.toggle("unscored", !revealed);
});

function arrange(names) {
  const shown = [...rows.keys()];
  if (names.length === shown.length && names.every((name, index) => name === shown[index])) return;
  const before = tops();
  rows = new Map(names.map((name) => [name, rows.get(name) ?? createRow(name)]));
  byId("standings-rows").replaceChildren(...Array.from(rows.values(), ({ element }) => element));
  if (!matchMedia("(prefers-reduced-motion)").matches) slide(before, tops());
}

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
  const drawPlay = whenChanged((standing, tournament, drops, checksNow) => {
    progress.replaceChildren(...progressCell(standing, tournament, drops));
    checks.replaceChildren(...checksCell(checksNow, tournament, drops));
  });

  function draw(standing, tournament, drops, checksNow) {
    drawResult(standing);
    drawPlay(standing, tournament, drops, checksNow);
  }
  return { element, draw };
}
