// The board as the feed has told it. A part that changes is replaced, so views compare by identity.

import { compareNames } from "../name.js";

/**
 * `standings` are the server's, and `drops` says which drop each of their scores is for. `newcomers` joined
 * since it last sent them. `progress` maps a name to that entrant's drops in the round in play, in order, and
 * `checkTotals` to the sum of its check scores over every drop so far that counts.
 */
export function applyEvent(board, event) {
  if (event.type === "snapshot") return fromSnapshot(event);
  if (event.type === "progress") return withProgress(board, event.progress);
  if (event.announcement) return { ...board, announcements: [...board.announcements.slice(0, event.announcement.number - 1), event.announcement] };
  if (event.type === "entrant_joined") board = { ...board, newcomers: [...board.newcomers, event.name] };
  if (event.tournament) board = withTournament(board, event.tournament);
  return event.standings ? withStandings(board, event.standings) : board;
}

/** Whether this progress begins or ends an attempt at a warm-up. Ask before the event is applied. */
export function changesAttempts({ tournament, progress }, { name, round, drop, done, attempt }) {
  const earlier = progress.get(name)?.find((each) => each.drop === drop);
  return Boolean(tournament.rounds[round - 1].warmup) && (done || !earlier || earlier.attempt !== attempt);
}

/** The mean over every drop so far, as `GET standings` would give it now. */
export const checkScore = ({ checkTotals, checkDrops }, name) =>
  Math.min(1, Math.max(0, Number(((checkTotals.get(name) ?? 0) / (checkDrops || 1)).toFixed(9))));

/** The server's order: by rank, then by check score, then by name. */
const compareIn = (board) => (a, b) =>
  a.rank - b.rank || checkScore(board, b.name) - checkScore(board, a.name) || compareNames(a.name, b.name);

/** Progress alone moves no row, so that a reader keeps their place. This brings the order up to date. */
export const sorted = (board) => (isSorted(board) ? board : { ...board, standings: board.standings.toSorted(compareIn(board)) });

export function isSorted(board) {
  const compare = compareIn(board);
  return board.standings.every((standing, index, all) => index === 0 || compare(all[index - 1], standing) <= 0);
}

/** The standings, and after them a row without scores for each newcomer. */
export function entrantsOf({ standings, newcomers }) {
  if (!newcomers.length) return standings;
  const known = new Set(standings.map(({ name }) => name));
  return [...standings, ...newcomers.filter((name) => !known.has(name)).map((name) => ({ name, scores: [], played: 0 }))];
}

function fromSnapshot({ now, tournament, standings, progress, announcements = [] }) {
  const board = { tournament, announcements, progress: new Map(), serverAheadBy: now - Date.now() / 1000 };
  for (const drop of progress) record(board.progress, drop);
  return withStandings(board, standings);
}

function withTournament(board, tournament) {
  return { ...board, tournament, progress: board.tournament.round === tournament.round ? board.progress : new Map() };
}

/** Standings may be a moment older than the last progress, so a total over the same drops is kept. */
function withStandings(board, { final, standings, drops, check_drops: checkDrops }) {
  const kept = (name) => (checkDrops === board.checkDrops ? board.checkTotals.get(name) : null);
  const checkTotals = new Map(standings.map(({ name, check_score }) => [name, kept(name) ?? check_score * checkDrops]));
  const scored = drops.map(([round, drop]) => ({ round, drop }));
  return sorted({ ...board, final, standings, checkTotals, checkDrops, drops: scored, newcomers: [] });
}

function withProgress(board, latest) {
  const { name, round, drop, check_score } = latest;
  if (round !== board.tournament.round) return board;
  if (!board.tournament.rounds[round - 1].warmup) {
    const earlier = board.progress.get(name)?.find((each) => each.drop === drop)?.check_score ?? 0;
    board.checkTotals.set(name, (board.checkTotals.get(name) ?? 0) + check_score - earlier);
  }
  record(board.progress, latest);
  return board;
}

function record(progress, latest) {
  const others = (progress.get(latest.name) ?? []).filter(({ drop }) => drop !== latest.drop);
  progress.set(latest.name, [...others, latest].sort((a, b) => a.drop - b.drop));
}
