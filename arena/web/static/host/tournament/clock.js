// The moves that run a tournament: scheduling, starting, pausing, extending, closing a round and revealing.

import { confirmLoss } from "../../confirm.js";
import { byId, setText } from "../../dom.js";
import { count } from "../../format.js";
import { onSubmit } from "../form.js";
import { inSeconds, inUtc } from "../time.js";

// The main button's words and route in each phase. It is one button, so that it keeps the focus.
const NEXT_MOVE = {
  waiting: ["Start now", "start"],
  open: ["Pause", "pause"],
  paused: ["Resume", "resume"],
  frozen: ["Reveal", "reveal"],
};

const QUESTIONS = {
  start: ({ entrants }) => ({
    question: "Start the tournament?",
    consequence: `Round 1 opens now, with ${count(entrants, "entrant")}, and its clock runs.`,
    action: "Start it",
  }),
  "close-round": ({ round }) => ({
    question: `Close round ${round} now?`,
    consequence: "Unfinished drops are graded as they stand. A round cannot be opened again.",
    action: "Close it",
  }),
  reveal: () => ({
    question: "Reveal the scores?",
    consequence: "Everyone sees the final standings at once. They cannot be hidden again.",
    action: "Reveal them",
  }),
};

export function createClockControls(page) {
  onSubmit(byId("moves"), async (_, route) => {
    // The round may end while the question is open. The next one must not be closed in its place.
    const { tournament } = page;
    if (route in QUESTIONS && !(await confirmLoss(QUESTIONS[route](tournament)))) return;
    await page.act(route, route === "close-round" ? { round: tournament.round } : {});
  });

  onSubmit(byId("extend"), async (time) => {
    const added = count(time.length, time.unit.slice(0, -1));
    const question = `Extend round ${page.tournament.round} by ${added}?`;
    if (!(await confirmLoss({ question, consequence: "The time cannot be taken back.", action: "Extend it" }))) return;
    await page.act("extend", { seconds: inSeconds(time) });
    return `Added ${added}.`;
  });

  onSubmit(byId("schedule"), async ({ starts_at }, pressed) => {
    await page.act("schedule", { starts_at: pressed === "none" ? null : inUtc(starts_at) });
    byId("schedule").reset();
  });

  return function draw({ phase, starts_at }) {
    const isInARound = phase === "open" || phase === "paused";
    const [words, route] = NEXT_MOVE[phase] ?? ["", ""];
    setText(byId("next-move"), words);
    byId("next-move").value = route;
    byId("running").hidden = !route;
    byId("close-round").hidden = byId("extend").hidden = !isInARound;
    byId("schedule").hidden = phase !== "waiting";
    byId("unschedule").hidden = !starts_at;
  };
}
