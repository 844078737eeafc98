// The console's first page: the tournaments, a new one, and the tasks.

import { seriesPath } from "../../address.js";
import { confirmLoss } from "../../confirm.js";
import { byId, replaceKeepingFocus } from "../../dom.js";
import { whenChanged } from "../../paint.js";
import { POLL_OPTIONS } from "../../poll.js";
import { createTabs } from "../../tabs.js";
import { tournamentGroups } from "../../tournament-cards.js";
import { createView } from "../../view.js";
import { onSubmit } from "../form.js";
import { erase, get, startSession } from "../session.js";
import { nameTheZone } from "../time.js";
import { createTokens } from "../tokens.js";
import { createBuilder } from "./builder.js";
import { createTasks } from "./tasks.js";

const NONE_YET = "No tournaments yet. Build one under “New tournament”.";

const view = createView({ tab: "tournaments" });
const tabs = createTabs(byId("tabs"), (tab) => {
  view.update({ tab });
  tabs.show(tab);
});
const offerInBuilder = createBuilder(byId("builder"));
const drawTasks = createTasks(() => refresh());
let operations;

async function ask() {
  const { tournaments } = await get("/tournaments?view=host", POLL_OPTIONS);
  const { tasks } = await get("/tasks", POLL_OPTIONS);
  operations ??= Object.keys((await get("/web/operations", POLL_OPTIONS)).discriminator.mapping);
  return JSON.stringify({ tournaments, tasks });
}

const draw = whenChanged((json) => {
  const { tournaments, tasks } = JSON.parse(json);
  replaceKeepingFocus(byId("tournaments"), tournamentGroups(tournaments, "host", NONE_YET));
  drawTasks(tasks);
  offerInBuilder({ tournaments, tasks, operations });
});

onSubmit(byId("erase-series"), async ({ series }) => {
  const consequence = "Its entrants' names, tokens and roster are erased for good.";
  if (!(await confirmLoss({ question: `Erase the series ${series}?`, consequence, action: "Erase it" }))) return;
  await erase(seriesPath(series));
  byId("erase-series").reset();
  return `The series ${series} is erased.`;
});

createTokens(byId("tokens"));
nameTheZone();
tabs.show(view.state.tab);
const refresh = startSession("The console", { ask, draw });
