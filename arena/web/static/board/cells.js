// The contents of each cell of an entrant's row. `drops` is its progress in the round in play.

import { html, svg } from "../dom.js";
import { count, percent } from "../format.js";
import { dropsThatCount, isInARound } from "../rounds.js";

const MOST_SEPARATE_SEGMENTS = 24;

export function placeCell(standing, showsRange) {
  if (!standing) return [blank()];
  if (!showsRange) return [figure(standing.rank)];
  const [best, worst] = standing.rank_range;
  return [figure(standing.rank), note(best === worst ? "clear" : `${best}–${worst}`)];
}

export const scoreCell = (standing) => [standing ? percentage(standing.score, 1) : blank()];

export function intervalCell(standing) {
  if (!standing) return [];
  const [low, high] = standing.interval;
  const at = (share) => `${share * 100}%`;
  const cap = (share) => svg("line", { class: "whisker", x1: at(share), x2: at(share), y1: "15%", y2: "85%" });
  const errorBar = svg(
    "svg",
    { class: "error-bar", "aria-hidden": true },
    svg("rect", { class: "track", y: "25%", height: "50%", width: "100%" }),
    svg("rect", { class: "bar", y: "25%", height: "50%", width: at(standing.score) }),
    svg("line", { class: "whisker", x1: at(low), x2: at(high), y1: "50%", y2: "50%" }),
    cap(low),
    cap(high),
    svg("circle", { cx: at(standing.score), cy: "50%", r: "0.3em" }),
  );
  return [errorBar, note(`${percent(low)} to ${percent(high)}`)];
}

export function progressCell(standing, tournament, drops = []) {
  const { phase, round, rounds } = tournament;
  if (!round) return [note(phase === "waiting" ? "Waiting" : "Not started")];
  if (!isInARound(tournament)) {
    const [played, dealt] = [standing.played, dropsThatCount(tournament).length];
    const bar = (name, width) => svg("rect", { class: name, width, height: 1 });
    return [meter(dealt, bar("track", dealt), bar("done", played)), note(`${played} of ${dealt} played`)];
  }
  const dealt = rounds[round - 1].drops;
  return [segments(dealt, drops), note(activity(dealt, drops))];
}

/** The mean that orders the board and, while it plays, the entrant's score on its current drop. */
export function checksCell(checkScore, tournament, drops = []) {
  if (!tournament.round) return [blank()];
  const current = isInARound(tournament) && drops.find(({ done }) => !done);
  return [percentage(checkScore, 0), note(current ? `now ${percent(current.check_score, 0)}%` : "all drops")];
}

const currentDrop = (drops) => drops.find(({ done }) => !done) ?? drops.at(-1);

function activity(dealt, drops) {
  if (!drops.length) return "Not started";
  const finished = drops.filter(({ done }) => done).length;
  const { done, step_count } = currentDrop(drops);
  if (finished === dealt) return `✓ ${count(dealt, "drop")} done`;
  return `${finished}/${dealt} done${done ? "" : ` · step\u00a0${step_count}`}`;
}

/** A segment for each drop: full when it is done, else filled to the share of its steps that is used. */
function segments(dealt, drops) {
  const width = dealt > MOST_SEPARATE_SEGMENTS ? 1 : 1 - dealt / 60;
  const segment = (drop, share) => `M${drop - 1} 0h${share * width}v1H${drop - 1}z`;
  const path = (name, shapes) => svg("path", { class: name, d: shapes.join("") });
  const finished = drops.filter(({ done }) => done);
  const playing = drops.filter(({ done }) => !done);
  return meter(
    dealt - 1 + width,
    path("track", Array.from({ length: dealt }, (_, index) => segment(index + 1, 1))),
    path("done", finished.map(({ drop }) => segment(drop, 1))),
    path("playing", playing.map(({ drop, step_count, max_steps }) => segment(drop, step_count / max_steps))),
  );
}

const meter = (length, ...shapes) =>
  svg("svg", { class: "meter", viewBox: `0 0 ${length} 1`, preserveAspectRatio: "none", "aria-hidden": true }, ...shapes);

const figure = (...parts) => html("span", { class: "figure" }, ...parts);
const percentage = (share, decimals) => figure(percent(share, decimals), html("span", { class: "unit" }, "%"));
const blank = () => html("span", { class: "figure blank" }, "–");
const note = (text) => html("small", {}, text);
