import { byId, replaceKeepingFocus } from "../dom.js";
import { createJoining } from "../join/panel.js";
import { whenChanged } from "../paint.js";
import { createPoll, POLL_OPTIONS } from "../poll.js";
import { request } from "../request.js";
import { tournamentGroups } from "../tournament-cards.js";

const NONE_YET = "No tournaments yet. One appears here as soon as the host creates it.";

const joining = createJoining(byId("joining"));

const ask = async () => JSON.stringify(await request("/tournaments", POLL_OPTIONS));

const draw = whenChanged((json) => {
  const { tournaments } = JSON.parse(json);
  replaceKeepingFocus(byId("tournaments"), tournamentGroups(tournaments, "board", NONE_YET));
  joining.offer(tournaments);
  byId("join").classList.toggle("in-use", joining.isInUse());
});

const refresh = createPoll("The list of tournaments", { ask, draw });
refresh();
