// The leaderboard of the warm-ups, which takes the place of the standings while it is shown.

import { thisTournament } from "../address.js";
import { byId, html, setText } from "../dom.js";
import { count, whole } from "../format.js";
import { whenChanged } from "../paint.js";
import { request } from "../request.js";
import { isInAWarmup } from "../rounds.js";
import { createTable, tableRow } from "../table.js";
import { placeCell, progressCell, scoreCell } from "./cells.js";
import { createRefetch } from "./refetch.js";
import { cell, columnHeadings, createNameCells, whyNoEntrants } from "./rows.js";

const COLUMNS = { place: "Rank", entrant: "Entrant", score: "Best", progress: "Latest attempts", checks: "Attempts", me: "Me" };

/**
 * Fills `box`. `outdate()` fetches the leaderboard again, after which `onChange` is called and `entrants()` has its
 * rows. `onMe` and `draw` are as in `createStandings`.
 */
export function createLeaderboard(box, { onMe, onChange }) {
  const table = createTable("Warm-up leaderboard", { id: "leaderboard" });
  const trouble = html("p", { class: "warning", role: "status" });
  const headings = columnHeadings(COLUMNS);
  let standings = null;
  let rows = new Map();

  const outdate = createRefetch({
    ask: (options) => request(`${thisTournament()}/leaderboard`, options),
    onAnswer(answer) {
      standings = answer.standings;
      setText(trouble, "");
      onChange();
    },
    onRefusal: ({ message }) => setText(trouble, `The leaderboard may be out of date. ${message} Trying again…`),
  });

  function draw({ tournament, progress }, shown, { total, me, search }) {
    rows = new Map(shown.map(({ name }) => [name, rows.get(name) ?? createRow(name, onMe)]));
    for (const standing of shown) rows.get(standing.name).draw(standing, tournament, progress.get(standing.name), standing.name === me);
    const whenEmpty = standings ? whyNoEntrants(tournament, total, search) : "Loading…";
    table.show(headings, Array.from(rows.values(), ({ element }) => element), whenEmpty);
    table.element.classList.toggle("closed", !isInAWarmup(tournament));
    setText(byId("coverage"), total ? count(total, "entrant") : "");
    setText(byId("certainty"), "Does not count");
    byId("certainty").classList.remove("solid");
  }

  box.prepend(trouble, table.element);
  return { outdate, draw, entrants: () => standings ?? [] };
}

function createRow(name, onMe) {
  const [place, score, progress, attempts] = ["place", "score", "progress", "checks"].map((column) => cell(column));
  const { entrant, me, markAsMine } = createNameCells(name, onMe);
  const element = tableRow(name, [place, entrant, score, progress, attempts, me]);

  const draw = whenChanged((standing, tournament, drops, isMe) => {
    const scored = standing.attempts ? standing : null;
    element.classList.toggle("leader", scored?.rank === 1 && scored.score > 0);
    markAsMine(isMe);
    place.replaceChildren(...placeCell(scored, false));
    score.replaceChildren(...scoreCell(scored));
    progress.replaceChildren(...(isInAWarmup(tournament) ? progressCell(standing, tournament, drops) : []));
    setText(attempts, whole(standing.attempts));
  });
  return { element, draw };
}
