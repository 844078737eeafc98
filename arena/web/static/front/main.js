import { byId, notify, replaceKeepingFocus } from "../dom.js";
import { createJoining } from "../join/panel.js";
import { whenChanged } from "../paint.js";
import { Refusal, request } from "../request.js";
import { tournamentGroups } from "./tournaments.js";

const REFRESH_MS = 3_000;
const ANSWER_MS = 10_000;

const joining = createJoining(byId("joining"));

const show = whenChanged((json) => {
  const tournaments = JSON.parse(json);
  replaceKeepingFocus(byId("tournaments"), tournamentGroups(tournaments));
  joining.offer(tournaments);
  byId("join").classList.toggle("in-use", joining.isInUse());
});

async function refresh() {
  try {
    const { tournaments } = await request("/tournaments", { timeoutMs: ANSWER_MS });
    show(JSON.stringify(tournaments));
    notify("");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(`The list of tournaments may be out of date. ${error.message} Trying again…`);
  }
  // A hidden tab gets no frames, so it asks the server for nothing.
  setTimeout(() => requestAnimationFrame(refresh), REFRESH_MS);
}

refresh();
