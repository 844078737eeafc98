// A part of a page that shows the answer to a request, and never the answer to an earlier one.

import { button, html, setText } from "./dom.js";
import { Refusal } from "./request.js";
import { retryDelay } from "./retry.js";

// Until then the old content stays in view, out of the pointer's reach, so that a quick answer does not flicker.
const HIDE_AFTER_MS = 150;
const OFFER_RETRY_AFTER_MS = 5_000;

/**
 * Wraps `content` in `element`, which takes its place if it is in the page already.
 *
 * `load(query)` awaits `ask(query)` and then calls `draw(answer, query)`, unless a later `load` has begun. While an
 * answer is slow, or after a `Refusal`, a message and "Try again" stand in place of the content. A temporary
 * failure is also retried unasked. `onRefusal(refusal)` may return true, to say that the page has dealt with it.
 */
export function createLoader(content, { ask, draw, onRefusal = () => false }) {
  const words = html("p", { "aria-live": "polite" });
  const again = button("Try again", () => load(wanted));
  const message = html("div", { class: "loader-message", hidden: "" }, words, again);
  const element = html("div", { class: "loader" });
  content.replaceWith(element);
  element.append(content, message);
  let wanted, timer, focused;
  let attempts = 0;

  function load(query) {
    wanted = query;
    element.ariaBusy = "true";
    after(HIDE_AFTER_MS, () => {
      cover("Loading…", false);
      after(OFFER_RETRY_AFTER_MS, () => cover("The server is slow to answer.", true));
    });
    return attempt(query, 0);
  }

  async function attempt(query, failures) {
    const number = ++attempts;
    try {
      const answer = await ask(query);
      if (number !== attempts) return;
      settle();
      uncover();
      draw(answer, query);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (number !== attempts) return;
      settle();
      cover(error.message, true);
      if (onRefusal(error)) message.hidden = true;
      else if (error.isTemporary) after(retryDelay(failures), () => attempt(query, failures + 1));
    }
  }

  function after(delayMs, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  }

  function settle() {
    clearTimeout(timer);
    element.ariaBusy = null;
  }

  function cover(text, offersRetry) {
    if (content.contains(document.activeElement)) focused = document.activeElement;
    content.classList.add("covered");
    setText(words, text);
    again.hidden = !offersRetry;
    message.hidden = false;
  }

  function uncover() {
    const isFocusLost = [document.body, again].includes(document.activeElement);
    content.classList.remove("covered");
    message.hidden = true;
    if (isFocusLost) focused?.focus({ preventScroll: true });
    focused = null;
  }

  return { element, load };
}
