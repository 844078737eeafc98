// Keeping a page up to date by asking the server again and again.

import { notify } from "./dom.js";
import { Refusal } from "./request.js";

const EVERY_MS = 3_000;

/** For the requests of a poll: a hung server should be noticed soon. */
export const POLL_OPTIONS = { timeoutMs: 10_000 };

/**
 * Returns `refresh`, which awaits `ask()`, calls `draw(answer)`, and then repeats itself. Only the latest answer is
 * drawn. A failure is told in the page's notice, where `what` names the thing that is shown. `onRefusal(refusal)`
 * may return true, which stops the asking until `refresh` is next called.
 */
export function createPoll(what, { ask, draw, onRefusal = () => false }) {
  let latest = 0;

  return async function refresh() {
    const number = ++latest;
    try {
      const answer = await ask();
      if (number !== latest) return;
      notify("");
      draw(answer);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (number !== latest || onRefusal(error)) return;
      if (error.code === "NOT_FOUND") return notify(error.message);
      notify(`${what} may be out of date. ${error.message} Trying again…`);
    }
    // A hidden tab gets no frames, so it asks the server for nothing.
    setTimeout(() => requestAnimationFrame(() => number === latest && refresh()), EVERY_MS);
  };
}
