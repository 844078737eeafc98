import { seriesPath, thisTournament } from "../address.js";
import { byId, notify, onPress, setEnabled, setText } from "../dom.js";
import { followFeed } from "../feed.js";
import { drawClock, drawHeading } from "../heading.js";
import { entriesIn } from "../join/entries.js";
import { createJoining } from "../join/panel.js";
import { searchByName, shortNames } from "../name.js";
import { createPager, pageOf } from "../pager.js";
import { oncePerFrame, whenChanged } from "../paint.js";
import { hasEnded, hasOpenedAWarmup, isInAWarmup } from "../rounds.js";
import { keptInBrowser } from "../storage.js";
import { createTabs } from "../tabs.js";
import { createView } from "../view.js";
import { createOwnAttempts } from "./attempts.js";
import { createHeadToHead } from "./headtohead.js";
import { createHeatMap } from "./heatmap.js";
import { createLeaderboard } from "./leaderboard.js";
import { createProjector } from "./projector.js";
import { drawRace } from "./race.js";
import { createStandings } from "./standings.js";
import { applyEvent, changesAttempts, entrantsOf, isSorted, sorted } from "./state.js";
import { drawAnnouncements, loadRules } from "./texts.js";

const TICK_MS = 250;
const CATCH_UP_MS = 2_000;
const PAGE_ROWS = 100;
const MOST_WITHOUT_SEARCH = 7;
const LONGEST_LABEL = 18;
const PAUSED = "The host has paused the round. The clock is stopped.";
const TROUBLE = {
  lost: "Connection lost. Reconnecting… The board and its clock stand as they were last heard.",
  missing: "There is no such tournament on this server.",
};

const view = createView({ search: "", offset: 0, table: "", tab: "drops", versus: "", projector: false });
const contact = { status: "live", lastHeardMs: 0 };
const chosenMe = keptInBrowser(`me:${thisTournament()}`, null);
let board = null;
let me = "";
let labels = new Map();
let plotWidth = 0;

const repaint = oncePerFrame(paint);
const joining = createJoining(byId("joining"), { onlyThese: true, onChange: () => board && drawJoining(board.tournament) });
const tabs = createTabs(byId("tabs"), (tab) => change({ tab }));
const tables = createTabs(byId("tables"), (table) => change({ table, offset: 0 }));
const pager = createPager((offset) => change({ offset }));
const projector = createProjector({ repaint, onLap: startLap });
const drawStandings = createStandings(byId("standings-box"), toggleMe);
const leaderboard = createLeaderboard(byId("leaderboard-box"), { onMe: toggleMe, onChange: repaint });
const ownAttempts = createOwnAttempts(chooseMe);
const drawHeatMap = createHeatMap(byId("heat-tab"));
const drawHeadToHead = createHeadToHead(byId("pairs-tab"));

const frame = whenChanged((tournament) => {
  drawHeading(tournament);
  drawLinks(tournament);
  drawJoining(tournament);
});
const announce = whenChanged(drawAnnouncements);
const relabel = whenChanged((standings) => (labels = shortNames(standings.map(({ name }) => name), LONGEST_LABEL)));
const openJoining = whenChanged((isOpen) => (byId("join").open = isOpen));
const race = whenChanged(drawRace);
// Progress changes none of these inputs, so it never redraws a chart.
const comparison = whenChanged((tab, versus, me, _tournament, _standings, _width, names) => {
  const wanted = new Set(JSON.parse(names));
  const shown = board.standings.filter(({ name }) => wanted.has(name));
  if (tab !== "pairs") return drawHeatMap(board, shown, { labels, me });
  const subject = [versus, me].find((name) => labels.has(name)) ?? board.standings[0].name;
  drawHeadToHead(board, shown, { labels, versus: subject });
});

function change(changes) {
  view.update(changes);
  repaint();
}

/** Unless the reader has chosen, the table is that of the round in play. */
function showsLeaderboard() {
  const { table, projector } = view.state;
  if (!hasOpenedAWarmup(board.tournament)) return false;
  if (table && !projector) return table === "warmup";
  return isInAWarmup(board.tournament) || board.tournament.rounds.every(({ warmup }) => warmup);
}

const entrantsShown = () => (showsLeaderboard() ? leaderboard.entrants() : entrantsOf(board));

function paint() {
  notify(TROUBLE[contact.status] ?? (board?.tournament.phase === "paused" ? PAUSED : ""));
  if (!board) return;
  const { tournament, standings, drops } = board;
  const entrants = entrantsShown();
  byId("board").hidden = false;
  byId("charts").hidden = !drops.length || !standings.length;
  frame(tournament);
  announce(board.announcements);
  drawClock(board, contact);
  relabel(standings);
  tabs.show(view.state.tab);
  tables.show(showsLeaderboard() ? "warmup" : "standings");
  byId("tables").hidden = !hasOpenedAWarmup(tournament);
  byId("standings-title").hidden = !byId("tables").hidden;
  byId("sort").hidden = showsLeaderboard();
  if (!byId("charts").hidden) race(standings, drops, labels, me, plotWidth);
  if (view.state.projector) projector.show(entrants, (shown) => drawRows(shown, entrants.length));
  else drawRows(readersPage(entrants), entrants.length);
}

/** The page that the reader has turned to. Their own row stands first, if it would be on another. */
function readersPage(entrants) {
  const { search, offset } = view.state;
  const page = pageOf(searchByName(entrants, search), offset, PAGE_ROWS);
  pager.show(page, PAGE_ROWS);
  pager.element.hidden = page.total <= PAGE_ROWS;
  byId("find").hidden = entrants.length <= MOST_WITHOUT_SEARCH && !search;
  setEnabled(byId("sort"), !isSorted(board));
  const mine = entrants.find(({ name }) => name === me);
  setEnabled(byId("find-me"), Boolean(mine));
  return mine && !search && !page.rows.includes(mine) ? [mine, ...page.rows] : page.rows;
}

function drawRows(shown, total) {
  const { search, tab, versus } = view.state;
  const draw = showsLeaderboard() ? leaderboard.draw : drawStandings;
  draw(board, shown, { total, me, search });
  if (byId("charts").hidden) return;
  comparison(tab, versus, me, board.tournament, board.standings, plotWidth, JSON.stringify(shown.map(({ name }) => name)));
}

function drawLinks({ series, published }) {
  byId("replays").hidden = !published;
  byId("series").hidden = !series;
  if (!series) return;
  byId("series").href = seriesPath(series);
  setText(byId("series"), `Series ${series}`);
}

function drawJoining(tournament) {
  joining.offer([tournament]);
  const isWanted = tournament.phase === "waiting" || joining.isInUse();
  // Those who were given a token come for the commands at any time in a warm-up, which may last for days.
  byId("join").hidden = !isWanted && !isInAWarmup(tournament);
  byId("join-address").hidden = !tournament.join_code_offered;
  setText(byId("address"), tournament.unlisted ? `${location.host}${thisTournament()}/board` : location.host);
  openJoining(isWanted && !hasEnded(tournament));
  ownAttempts.update(tournament);
  me = chosenMe.read() ?? entriesIn(tournament)[0]?.name ?? "";
  repaint();
}

function toggleMe(name) {
  chooseMe(name === me ? "" : name);
}

function chooseMe(name) {
  me = name;
  chosenMe.write(me);
  repaint();
}

function findMe() {
  const place = entrantsShown().findIndex(({ name }) => name === me);
  byId("search").value = "";
  view.update({ search: "", offset: place - (place % PAGE_ROWS) });
  paint();
  const star = document.querySelector("#standings > :not([hidden]) .mine button");
  star.scrollIntoView({ block: "center" });
  star.focus();
}

function sort() {
  if (board) board = sorted(board);
  repaint();
}

/** Sorting between laps means that no entrant is passed over. */
function startLap() {
  sort();
  view.update({ tab: tabs.after(view.state.tab) });
}

function useProjector(isOn) {
  document.documentElement.classList.toggle("projector", isOn);
  setText(byId("mode"), isOn ? "Leave projector mode" : "Projector mode");
  if (isOn) projector.start();
  else projector.stop();
  change({ projector: isOn });
}

function onEvent(event) {
  const scoredBefore = board?.drops.length;
  const isAttempt = event.type === "progress" && changesAttempts(board, event.progress);
  if (!board) loadRules();
  board = applyEvent(board, event);
  if (isAttempt) ownAttempts.onAttempt(event.progress.name);
  if ((isAttempt || event.tournament) && hasOpenedAWarmup(board.tournament)) leaderboard.outdate();
  // A snapshot leaves out the progress of the disqualified.
  if (event.act?.change === "reinstated") feed.startAfresh();
  if (view.state.projector && scoredBefore !== undefined && board.drops.length !== scoredBefore) {
    view.update({ tab: "drops" });
    projector.showLeaders();
  }
  repaint();
}

function onStatus(status) {
  if (status === "live") contact.lastHeardMs = Date.now();
  if (status !== contact.status) repaint();
  contact.status = status;
}

const feed = followFeed(thisTournament(), { onEvent, onStatus });

// On a phone these stand above the standings, so they begin folded.
byId("rules").open = byId("attempts").open = matchMedia("(min-width: 60rem)").matches;
byId("find").append(pager.element);
byId("search").value = view.state.search;
byId("search").oninput = () => change({ search: byId("search").value, offset: 0 });
byId("versus").onchange = () => change({ versus: byId("versus").value });
onPress(byId("sort"), sort);
onPress(byId("find-me"), findMe);
onPress(byId("mode"), () => useProjector(!view.state.projector));
addEventListener("resize", () => useProjector(view.state.projector));
useProjector(view.state.projector);

new ResizeObserver(([{ contentRect }]) => {
  plotWidth = contentRect.width;
  repaint();
}).observe(byId("plot"));

setInterval(oncePerFrame(() => board && drawClock(board, contact)), TICK_MS);
// In a large tournament, an entrant joins without new standings. A snapshot brings its row.
setInterval(() => board?.newcomers.length && contact.status === "live" && feed.startAfresh(), CATCH_UP_MS);
