import { byId, setText } from "../dom.js";
import { followFeed } from "../feed.js";
import { oncePerFrame, whenChanged } from "../paint.js";
import { drawClock, drawHeading } from "./heading.js";
import { drawHeatMap } from "./heatmap.js";
import { drawRace } from "./race.js";
import { drawStandings } from "./standings.js";
import { applyEvent, revealedDrops } from "./state.js";

const TICK_MS = 250;
const NOTICES = {
  live: "",
  lost: "Connection lost. Reconnecting… The board may be out of date.",
  missing: "There is no such tournament on this server.",
};

let board = null;
let raceWidth = 0;

const heading = whenChanged(drawHeading);
const race = whenChanged(drawRace);
const heatMap = whenChanged(drawHeatMap);

const repaint = oncePerFrame(() => {
  if (!board) return;
  const { tournament, standings } = board;
  byId("board").hidden = false;
  byId("charts").hidden = !revealedDrops(standings);
  heading(tournament);
  drawClock(board);
  drawStandings(board);
  race(standings, tournament.rounds, raceWidth);
  heatMap(standings, tournament.rounds);
});

new ResizeObserver(([{ contentRect }]) => {
  raceWidth = contentRect.width;
  repaint();
}).observe(byId("race"));

setInterval(oncePerFrame(() => board && drawClock(board)), TICK_MS);

followFeed(location.pathname.replace(/\/board\/?$/, ""), {
  onEvent(event) {
    board = applyEvent(board, event);
    repaint();
  },
  onStatus: (status) => setText(byId("notice"), NOTICES[status]),
});
