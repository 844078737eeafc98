// The table of entrants. A row is kept from frame to frame, and only what changed in it is drawn again.

import { byId, setText } from "../dom.js";
import { count } from "../format.js";
import { whenChanged } from "../paint.js";
import { dropsThatCount } from "../rounds.js";
import { createTable, tableRow } from "../table.js";
import { checksCell, intervalCell, placeCell, progressCell, scoreCell } from "./cells.js";
import { cell, columnHeadings, createNameCells, whyNoEntrants } from "./rows.js";
import { checkScore } from "./state.js";

const MOST_ROOMY_ROWS = 7;
const COLUMNS = { place: "Rank", entrant: "Entrant", score: "Score", interval: "95% interval", progress: "Progress", checks: "Checks", me: "Me" };

/** Fills `box`. `onMe` is called with the name whose "This is me" was pressed. Returns a function that draws. */
export function createStandings(box, onMe) {
  const table = createTable("Entrants", { id: "standings-table" });
  const headings = columnHeadings(COLUMNS);
  let rows = new Map();
  table.body.id = "standings-rows";
  box.querySelector(".key").before(table.element);

  return function draw(board, shown, { total, me, search }) {
    const { tournament, progress } = board;
    const showsRanges = !isTooEarlyToTell(board);
    rows = new Map(shown.map(({ name }) => [name, rows.get(name) ?? createRow(name, onMe)]));
    for (const standing of shown) {
      const { name } = standing;
      rows.get(name).drawResult(standing, showsRanges, name === me);
      rows.get(name).drawPlay(standing, tournament, progress.get(name), checkScore(board, name));
    }
    table.show(headings, Array.from(rows.values(), ({ element }) => element), whyNoEntrants(tournament, total, search));
    table.element.classList.toggle("roomy", total <= MOST_ROOMY_ROWS);
    table.element.classList.toggle("unscored", !board.drops.length);
    drawSummary(board, total);
    byId("too-early").hidden = showsRanges;
  };
}

/** Whether the results leave every place open to every entrant. */
function isTooEarlyToTell({ standings, drops }) {
  const isWideOpen = ({ rank_range: [best, worst] }) => best === 1 && worst === standings.length;
  return drops.length > 0 && standings.length > 1 && standings.every(isWideOpen);
}

function drawSummary({ tournament, drops, final }, entrants) {
  const isCancelled = tournament.phase === "cancelled";
  const isFrozen = tournament.round > tournament.rounds.length - tournament.frozen_rounds;
  const unscored = isCancelled ? "no drop scored" : `scores are revealed ${isFrozen ? "by the host" : "as each round closes"}`;
  const scored = drops.length ? `${drops.length} of ${count(dropsThatCount(tournament).length, "drop")} scored` : unscored;
  setText(byId("coverage"), entrants ? `${count(entrants, "entrant")} · ${scored}` : "");
  setText(byId("certainty"), final ? "Final" : isCancelled ? "Cancelled" : "Provisional");
  byId("certainty").classList.toggle("solid", final);
}

function createRow(name, onMe) {
  const [place, score, interval, progress, checks] = ["place", "score", "interval", "progress", "checks"].map((column) => cell(column));
  const { entrant, me, markAsMine } = createNameCells(name, onMe);
  const element = tableRow(name, [place, entrant, score, interval, progress, checks, me]);

  const drawResult = whenChanged((standing, showsRange, isMe) => {
    const scored = standing.scores.length ? standing : null;
    element.classList.toggle("leader", scored?.rank === 1 && scored.score > 0);
    markAsMine(isMe);
    place.replaceChildren(...placeCell(scored, showsRange));
    score.replaceChildren(...scoreCell(scored));
    interval.replaceChildren(...intervalCell(scored));
  });
  const drawPlay = whenChanged((standing, tournament, drops, checksNow) => {
    progress.replaceChildren(...progressCell(standing, tournament, drops));
    checks.replaceChildren(...checksCell(checksNow, tournament, drops));
  });
  return { element, drawResult, drawPlay };
}
