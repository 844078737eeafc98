/** The round and number of each drop, in the order of a standing's `scores`. */
export const dropsInOrder = (rounds) =>
  rounds.flatMap(({ drops }, index) =>
    Array.from({ length: drops }, (_, drop) => ({ round: index + 1, drop: drop + 1 })),
  );

/** Whether a tournament will take no more steps. */
export const hasEnded = ({ phase }) => ["frozen", "over", "cancelled"].includes(phase);

/** The drops that are in the standings: not those of a warm-up, nor those that the host has voided. */
export function dropsThatCount({ rounds, amendments }) {
  const voided = amendments.filter(({ kind }) => kind === "void_drop");
  const isVoid = ({ round, drop }) => voided.some((each) => each.round === round && each.drop === drop);
  return dropsInOrder(rounds).filter((each) => !rounds[each.round - 1].warmup && !isVoid(each));
}

/** Whether a round is open, paused or being scored. */
export const isInARound = ({ phase }) => ["open", "paused", "sealed"].includes(phase);

export const isInAWarmup = (tournament) => isInARound(tournament) && tournament.rounds[tournament.round - 1].warmup === true;

export const hasOpenedAWarmup = ({ round, rounds }) => rounds.slice(0, round).some(({ warmup }) => warmup);
