import { html, userText } from "../dom.js";
import { count, moment } from "../format.js";

const GROUPS = [
  { title: "Live", phases: ["open", "sealed"] },
  { title: "Coming", phases: ["waiting"] },
  { title: "Finished", phases: ["over"] },
];

/** A section for each kind of tournament that there is, newest first. */
export function tournamentGroups(tournaments) {
  if (!tournaments.length) {
    return [html("p", { class: "empty" }, "No tournaments yet. One appears here as soon as the host creates it.")];
  }
  const newestFirst = [...tournaments].sort((a, b) => b.created_at - a.created_at);
  return GROUPS.flatMap(({ title, phases }) => {
    const cards = newestFirst.filter(({ phase }) => phases.includes(phase)).map(card);
    if (!cards.length) return [];
    return html("section", { "aria-label": title }, html("h2", {}, title), html("ul", {}, ...cards));
  });
}

function card(tournament) {
  const { id, name, phase, rounds, entrants } = tournament;
  const drops = rounds.reduce((sum, round) => sum + round.drops, 0);
  const size = [count(entrants, "entrant"), count(rounds.length, "round"), count(drops, "drop")];
  const link = html(
    "a",
    { id: `tournament-${id}`, class: `panel card ${phase}`, href: `/tournaments/${encodeURIComponent(id)}/board` },
    html("h3", {}, userText(name)),
    html("p", { class: "stage" }, stage(tournament)),
    html("p", { class: "muted" }, `${size.join(" · ")} · id `, html("code", {}, id)),
  );
  return html("li", {}, link);
}

function stage({ phase, round, rounds, deadline }) {
  if (phase === "waiting") return "Waiting for the start";
  if (phase === "over") return "Final standings";
  const position = `Round ${round} of ${rounds.length}`;
  return phase === "open" ? `${position}, closes by ${moment(deadline)}` : `${position}, being scored`;
}
