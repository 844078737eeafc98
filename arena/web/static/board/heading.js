// What frames the board: the tournament's name, its rounds and the clock.

import { byId, html, setText, userText } from "../dom.js";
import { count, countdown } from "../format.js";
import { joinCommand } from "../join.js";

const LAST_SECONDS = 10;
const MOST_ROUNDS_NAMED = 4;
const CLOCK_WORDS = { waiting: "Ready", sealed: "Scoring", over: "Finished" };

export function drawHeading(tournament) {
  const { id, name, phase, rounds, commitment } = tournament;
  document.title = `${name} · Clean Arena`;
  byId("title").replaceChildren(userText(name));
  byId("rounds").replaceChildren(...rounds.map((_, index) => roundChip(tournament, index + 1)));
  byId("join").hidden = phase !== "waiting";
  setText(byId("phase"), caption(tournament));
  byId("join-command").replaceChildren(...joinCommand(id));
  byId("commitment").replaceChildren("Commitment to the drops: ", html("code", {}, commitment));
}

export function drawClock({ tournament: { phase, round, rounds, deadline }, serverAheadBy }) {
  const running = phase === "open";
  const secondsLeft = running ? deadline - (Date.now() / 1000 + serverAheadBy) : Infinity;
  setText(byId("clock"), running ? countdown(secondsLeft) : CLOCK_WORDS[phase]);
  byId("clock").classList.toggle("urgent", secondsLeft <= LAST_SECONDS);
  byId("time-left").hidden = !running;
  if (running) byId("time-left").value = secondsLeft / rounds[round - 1].duration_s;
}

function caption({ phase, round, rounds }) {
  if (phase === "waiting") return "Waiting for the start";
  return phase === "over" ? `${count(rounds.length, "round")} played` : `Round ${round} of ${rounds.length}`;
}

function roundChip({ phase, round, rounds }, number) {
  const { task, drops } = rounds[number - 1];
  const played = phase === "over" || number < round;
  const current = !played && number === round;
  const chip = html("li", { title: `Round ${number}: ${task}, ${count(drops, "drop")}` });
  chip.append(html("b", {}, played ? `✓ ${number}` : number));
  if (current || rounds.length <= MOST_ROUNDS_NAMED) chip.append(userText(task.split("@")[0]));
  if (current) chip.setAttribute("aria-current", "step");
  return chip;
}
