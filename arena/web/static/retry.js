const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5_000;

/** How long to wait after so many failures in a row. The jitter keeps a room from coming back in one instant. */
export const retryDelay = (failures) =>
  Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
