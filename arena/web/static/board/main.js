import { thisTournament } from "../address.js";
import { byId, setText } from "../dom.js";
import { followFeed } from "../feed.js";
import { createJoining } from "../join.js";
import { oncePerFrame, whenChanged } from "../paint.js";
import { drawHeadToHead } from "./headtohead.js";
import { drawClock, drawHeading } from "./heading.js";
import { drawHeatMap } from "./heatmap.js";
import { drawRace } from "./race.js";
import { drawStandings } from "./standings.js";
import { applyEvent } from "./state.js";
import { createTabs } from "./tabs.js";
import { turnPage, whileUnattended } from "./unattended.js";

const TICK_MS = 250;
const CATCH_UP_MS = 2_000;
const NOTICES = {
  live: "",
  lost: "Connection lost. Reconnecting… The board may be out of date.",
  missing: "There is no such tournament on this server.",
};

let board = null;
let raceWidth = 0;

const joining = createJoining(byId("joining"));
const tabs = createTabs(byId("tabs"), () => repaint());
const heading = whenChanged(drawHeading);
const race = whenChanged(drawRace);
const heatMap = whenChanged(drawHeatMap);
const headToHead = whenChanged(drawHeadToHead);
const join = whenChanged((tournament) => {
  joining.offer([tournament]);
  byId("join").hidden = tournament.phase !== "waiting" && !tournament.join_code_offered && !joining.hasToken();
});

const repaint = oncePerFrame(() => {
  if (!board) return;
  const { tournament, standings, drops } = board;
  byId("board").hidden = false;
  byId("charts").hidden = !drops.length || !standings.length;
  heading(tournament);
  join(tournament);
  drawClock(board);
  drawStandings(board);
  if (byId("charts").hidden) return;
  race(standings, drops, raceWidth);
  heatMap(standings, drops, tournament.id, tournament.published || (tournament.private && board.final));
  if (tabs.current().id === "pairs-tab") headToHead(standings);
});

new ResizeObserver(([{ contentRect }]) => {
  raceWidth = contentRect.width;
  repaint();
}).observe(byId("race"));

setInterval(oncePerFrame(() => board && drawClock(board)), TICK_MS);

const feed = followFeed(thisTournament(), {
  onEvent(event) {
    board = applyEvent(board, event);
    // A snapshot leaves out the progress of the disqualified.
    if (event.act?.change === "reinstated") feed.startAfresh();
    repaint();
  },
  onStatus: (status) => setText(byId("notice"), NOTICES[status]),
});

// In a large tournament, an entrant joins without new standings. A snapshot brings its row.
setInterval(() => board?.newcomers.length && !byId("notice").textContent && feed.startAfresh(), CATCH_UP_MS);

whileUnattended(() => {
  turnPage(byId("standings-rows"));
  if (!byId("charts").hidden && !turnPage(tabs.current().querySelector(".matrix"))) tabs.showNext();
});
