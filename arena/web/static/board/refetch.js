// What the feed does not carry is fetched again when an event has outdated it.

import { POLL_OPTIONS } from "../poll.js";
import { Refusal } from "../request.js";

const LEAST_GAP_MS = 2_000;

/**
 * Returns a function to call when the answer of `ask(options)` may have changed. However often that is, requests are
 * two seconds apart. `onAnswer` gets each answer and `onRefusal` each failure; a temporary one is retried.
 */
export function createRefetch({ ask, onAnswer, onRefusal = () => {} }) {
  let isOutdated = false;
  let isRunning = false;

  async function fetchOnce() {
    try {
      onAnswer(await ask(POLL_OPTIONS));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      isOutdated ||= error.isTemporary;
      onRefusal(error);
    }
  }

  return async function outdate() {
    isOutdated = true;
    if (isRunning) return;
    isRunning = true;
    while (isOutdated) {
      isOutdated = false;
      await fetchOnce();
      // A hidden tab gets no frames, so it asks the server for nothing more.
      await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), LEAST_GAP_MS));
    }
    isRunning = false;
  };
}
