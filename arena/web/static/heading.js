// What frames the board and the host's console: the tournament's name, its rounds, the clock and the host's rulings.

import { byId, html, setText } from "./dom.js";
import { count, countdown, moment } from "./format.js";
import { nameElement } from "./name.js";

const LAST_SECONDS = 10;
const MOST_ROUNDS_NAMED = 4;
const CLOCK_WORDS = {
  waiting: "Ready",
  open: "Closing",
  paused: "Paused",
  sealed: "Scoring",
  frozen: "Frozen",
  over: "Finished",
  cancelled: "Cancelled",
};
const AMENDED = { void_drop: "is void", correct_truth: "was graded again" };

export function drawHeading(tournament) {
  const { name, rounds, commitment } = tournament;
  document.title = `${name} · Clean Arena`;
  byId("title").replaceChildren(nameElement(name));
  byId("rounds").replaceChildren(...rounds.map((_, index) => roundChip(tournament, index + 1)));
  setText(byId("phase"), caption(tournament));
  byId("rulings").replaceChildren(...rulings(tournament).map((parts) => html("li", {}, ...parts)));
  byId("commitment").replaceChildren("Commitment to the drops: ", html("code", {}, commitment));
}

/** An outage is not taken from a round's time, so without contact the clock stands at `lastHeardMs`. */
export function drawClock({ tournament, serverAheadBy }, { status, lastHeardMs }) {
  const { phase, round, rounds, deadline, starts_at, remaining_s } = tournament;
  const isLive = status === "live";
  const now = (isLive ? Date.now() : lastHeardMs) / 1000 + serverAheadBy;
  const secondsLeft = { open: deadline - now, paused: remaining_s, waiting: starts_at && starts_at - now }[phase] ?? null;
  // Only the server can say that the time is up.
  const isCounting = secondsLeft !== null && secondsLeft > 0;
  setText(byId("clock"), isCounting ? countdown(secondsLeft) : (CLOCK_WORDS[phase] ?? ""));
  byId("clock").classList.toggle("urgent", isLive && isCounting && phase === "open" && secondsLeft <= LAST_SECONDS);
  byId("clock").classList.toggle("muted", !isLive || phase === "paused");
  byId("time-left").hidden = phase !== "open" && phase !== "paused";
  if (!byId("time-left").hidden) byId("time-left").value = secondsLeft / rounds[round - 1].duration_s;
}

function caption({ phase, round, rounds, starts_at, overdue }) {
  if (overdue) return `Round ${round} of ${rounds.length} waits for its last runs`;
  if (phase === "waiting") return starts_at ? `Starts ${moment(starts_at)}` : "Waiting for the start";
  if (phase === "frozen") return "Waiting for the host's reveal";
  if (phase === "cancelled") return round ? `In round ${round} of ${rounds.length}` : "Before the start";
  if (phase === "over") return `${count(rounds.length, "round")} played`;
  const kind = rounds[round - 1].warmup ? ", a warm-up" : "";
  return `${phase === "paused" ? "Paused in round" : "Round"} ${round} of ${rounds.length}${kind}`;
}

function roundChip({ phase, round, rounds, frozen_rounds, revealed }, number) {
  const { task, drops, warmup } = rounds[number - 1];
  const played = phase === "over" || phase === "frozen" || number < round;
  const current = !played && number === round && phase !== "cancelled";
  const chip = html("li", { title: `Round ${number}: ${task}, ${count(drops, "drop")}` });
  chip.append(html("b", {}, played ? `✓ ${number}` : number));
  if (current || rounds.length <= MOST_ROUNDS_NAMED) chip.append(nameElement(task.split("@")[0]));
  if (warmup) chip.append(html("i", {}, "warm-up"));
  if (number > Math.max(revealed, rounds.length - frozen_rounds)) chip.append(html("i", {}, "frozen"));
  if (current) chip.setAttribute("aria-current", "step");
  return chip;
}

function rulings({ amendments, disqualified }) {
  const amended = amendments.map(({ kind, round, drop, reason }) => [
    html("b", {}, `Round ${round}, drop ${drop} ${AMENDED[kind]}: `),
    html("bdi", {}, reason),
  ]);
  const names = disqualified.flatMap((name) => [", ", nameElement(name)]).slice(1);
  return names.length ? [...amended, [html("b", {}, "Disqualified: "), ...names]] : amended;
}
