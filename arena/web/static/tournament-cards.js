import { tournamentPath } from "./address.js";
import { html } from "./dom.js";
import { count, moment } from "./format.js";
import { nameElement } from "./name.js";

const GROUPS = [
  { title: "Live", phases: ["open", "paused", "sealed", "frozen"] },
  { title: "Coming", phases: ["waiting"] },
  { title: "Finished", phases: ["over", "cancelled"] },
];

/** A section for each kind of tournament that there is, newest first. Each card links to that tournament's `page`. */
export function tournamentGroups(tournaments, page, whenEmpty) {
  if (!tournaments.length) return [html("p", { class: "empty" }, whenEmpty)];
  const newestFirst = [...tournaments].sort((a, b) => b.created_at - a.created_at);
  return GROUPS.flatMap(({ title, phases }) => {
    const cards = newestFirst.filter(({ phase }) => phases.includes(phase)).map((each) => card(each, page));
    if (!cards.length) return [];
    return html("section", { "aria-label": title }, html("h2", {}, title), html("ul", {}, ...cards));
  });
}

function card(tournament, page) {
  const { id, name, phase, rounds, entrants, series, unlisted } = tournament;
  const drops = rounds.reduce((sum, round) => sum + round.drops, 0);
  const size = [count(entrants, "entrant"), count(rounds.length, "round"), count(drops, "drop")];
  if (series) size.push(`series ${series}`);
  if (unlisted) size.push("unlisted");
  const link = html(
    "a",
    { id: `tournament-${id}`, class: `panel card ${phase}`, href: `${tournamentPath(id)}/${page}` },
    html("h3", {}, nameElement(name)),
    html("p", { class: "stage" }, stage(tournament), tournament.join_code_offered ? " · join with a code" : ""),
    html("p", { class: "muted" }, `${size.join(" · ")} · id `, html("code", {}, id)),
  );
  return html("li", { "data-key": id }, link);
}

function stage({ phase, round, rounds, deadline, starts_at, published }) {
  if (phase === "waiting") return starts_at ? `Starts ${moment(starts_at)}` : "Waiting for the start";
  if (phase === "over") return published ? "Final standings and replays" : "Final standings";
  if (phase === "cancelled") return "Cancelled";
  if (phase === "frozen") return "Played. The host has yet to reveal the last scores";
  const position = `Round ${round} of ${rounds.length}`;
  return phase === "open" ? `${position}, closes by ${moment(deadline)}` : `${position}, ${phase === "paused" ? "paused" : "being scored"}`;
}
