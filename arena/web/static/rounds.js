/** The round and number of each drop, in the order of a standing's `scores`. */
export const dropsInOrder = (rounds) =>
  rounds.flatMap(({ drops }, index) =>
    Array.from({ length: drops }, (_, drop) => ({ round: index + 1, drop: drop + 1 })),
  );

/** Whether a tournament will take no more steps. */
export const hasEnded = ({ phase }) => ["frozen", "over", "cancelled"].includes(phase);
