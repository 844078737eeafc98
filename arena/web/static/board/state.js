// The board as the feed has told it. A part that changes is replaced, so views compare by identity.

/**
 * `standings` are the server's, in its order; `newcomers` joined since it last sent them.
 * `progress` maps a name to that entrant's drops in the round in play, in order.
 */
export function applyEvent(board, event) {
  switch (event.type) {
    case "snapshot":
      return fromSnapshot(event);
    case "entrant_joined":
      return { ...board, newcomers: unlisted([...board.newcomers, event.name], board.standings) };
    case "round_opened":
      return openRound(board, event);
    case "progress":
      if (event.progress.round === board.tournament.round) record(board.progress, event.progress);
      return board;
    case "round_sealed":
      return event.round === board.tournament.round ? inPhase(board, "sealed") : board;
    case "round_closed":
      return reveal(board, event.standings);
    default:
      return board;
  }
}

export const revealedDrops = (standings) => standings[0]?.scores.length ?? 0;

function fromSnapshot({ now, tournament, standings: { final, standings }, progress }) {
  const serverAheadBy = now - Date.now() / 1000;
  const board = { tournament, final, standings, newcomers: [], progress: new Map(), serverAheadBy };
  for (const drop of progress) record(board.progress, drop);
  return board;
}

function openRound(board, { round, deadline }) {
  const progress = round === board.tournament.round ? board.progress : new Map();
  return { ...board, progress, tournament: { ...board.tournament, phase: "open", round, deadline } };
}

function reveal(board, { final, standings }) {
  const revealed = { ...board, final, standings, newcomers: unlisted(board.newcomers, standings) };
  return final ? inPhase(revealed, "over") : revealed;
}

function inPhase(board, phase) {
  return { ...board, tournament: { ...board.tournament, phase, deadline: null } };
}

function record(progress, latest) {
  const others = (progress.get(latest.name) ?? []).filter(({ drop }) => drop !== latest.drop);
  progress.set(latest.name, [...others, latest].sort((a, b) => a.drop - b.drop));
}

function unlisted(names, standings) {
  const listed = new Set(standings.map(({ name }) => name));
  return [...new Set(names)].filter((name) => !listed.has(name));
}
