// The console's page for one tournament. Each part gets `page`, and returns a function that draws it.

import { seriesPath, thisTournament } from "../../address.js";
import { byId, html } from "../../dom.js";
import { drawClock, drawHeading } from "../../heading.js";
import { oncePerFrame, whenChanged } from "../../paint.js";
import { POLL_OPTIONS } from "../../poll.js";
import { hasEnded } from "../../rounds.js";
import { createTabs } from "../../tabs.js";
import { createView } from "../../view.js";
import { showNotes } from "../form.js";
import { warningsOf } from "../handover.js";
import { get, post, startSession } from "../session.js";
import { nameTheZone } from "../time.js";
import { createTokens } from "../tokens.js";
import { createAdmission } from "./admission.js";
import { createAnnouncing } from "./announcing.js";
import { createAttendance } from "./attendance.js";
import { createClockControls } from "./clock.js";
import { createRejudging } from "./rejudging.js";
import { createResults } from "./results.js";
import { createRunners } from "./runners.js";
import { createRuns } from "./runs.js";
import { createSettings } from "./settings.js";

const TICK_MS = 250;

const path = thisTournament();
const view = createView({ tab: "entrants", activity: "", idle: 5, unrevealed: false });
const contact = { status: "live", lastHeardMs: 0 };
let serverAheadBy = 0;

const page = {
  path,
  view,
  tournament: null,
  tokens: createTokens(byId("tokens")),
  refresh: () => refresh(),
  /** Posts to a route of this tournament, and returns the answer. The page then catches up. */
  act: (route, body) => post(`${path}/${route}`, body).finally(page.refresh),
};

const tabs = createTabs(byId("tabs"), (tab) => {
  view.update({ tab });
  tabs.show(tab);
  refresh();
});
const drawAttendance = createAttendance(page);
const drawResults = createResults(page);
const drawRuns = createRuns(page);
const drawRunners = createRunners(page);
const parts = [createClockControls, createAdmission, createAnnouncing, createRejudging, createSettings].map((create) => create(page));

const drawParts = whenChanged((_json) => {
  drawHeading(page.tournament);
  drawLinks(page.tournament);
  byId("to-runs").hidden = !page.tournament.rounds.some(({ hand_in }) => hand_in);
  for (const drawPart of parts) drawPart(page.tournament);
});

function drawLinks(tournament) {
  const links = [["Scoreboard", `${path}/board`]];
  if (hasEnded(tournament) && tournament.round) links.push(["Replays", `${path}/replay`]);
  if (tournament.series) links.push([`Series ${tournament.series}`, seriesPath(tournament.series)]);
  byId("links").replaceChildren(...links.map(([title, href]) => html("a", { href, class: "link" }, title)));
  showNotes(byId("warnings"), tournament.phase === "waiting" ? warningsOf(tournament.id).read() : []);
}

function ask() {
  const addresses = [path, `${path}/entrants?idle_s=${view.state.idle * 60}`];
  if (view.state.tab === "runs") addresses.push(`${path}/runs`, "/runner-tokens");
  return Promise.all(addresses.map((address) => get(address, POLL_OPTIONS)));
}

function draw([tournament, attendance, queue, runners]) {
  page.tournament = tournament;
  Object.assign(contact, { status: "live", lastHeardMs: Date.now() });
  serverAheadBy = attendance.now - Date.now() / 1000;
  drawParts(JSON.stringify(tournament));
  drawAttendance(attendance);
  if (view.state.tab === "results") drawResults(tournament, attendance.entrants.map(({ name }) => name));
  if (queue) drawRuns(queue);
  if (runners) drawRunners(runners);
  tick();
}

function tick() {
  if (page.tournament) drawClock({ tournament: page.tournament, serverAheadBy }, contact);
}

nameTheZone();
tabs.show(view.state.tab);
setInterval(oncePerFrame(tick), TICK_MS);
const refresh = startSession("The console", { ask, draw, onFailure: () => (contact.status = "lost") });
