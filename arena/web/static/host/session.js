// Signing in and out, and asking the server as the host.

import { confirmLoss } from "../confirm.js";
import { byId, notify, onPress, setText } from "../dom.js";
import { hostToken, hostTokenForm } from "../host-token.js";
import { createPoll, POLL_OPTIONS } from "../poll.js";
import { request, requestFile } from "../request.js";
import { saveFile } from "../save.js";
import { showNotes } from "./form.js";
import { joinCodes } from "./handover.js";
import { forgetTokens, hasUnsavedTokens } from "./tokens.js";

// Dealing a tournament, importing a table and writing an export can each take minutes.
const ANSWER_MS = 600_000;

const asHost = (options) => ({ token: hostToken.read(), timeoutMs: ANSWER_MS, ...options });

export const get = (address, options) => request(address, asHost(options));
export const post = (address, body = {}) => request(address, asHost({ body }));
export const erase = (address) => request(address, asHost({ method: "DELETE" }));
export const download = async (address, name) => saveFile(name, await requestFile(address, asHost()));

/**
 * Polls as `createPoll` does, for as long as the server accepts the host's token. At other times the form for the
 * token stands in place of the console, which keeps what was typed in it. `ask` must call a route of the host's.
 */
export function startSession(what, { ask, draw, onFailure = () => {} }) {
  const refresh = createPoll(what, {
    ask: () => Promise.all([ask(), serverWarnings()]),
    draw([answer, warnings]) {
      showSignIn(false);
      showNotes(byId("server-warnings"), warnings);
      draw(answer);
    },
    onRefusal(refusal) {
      onFailure();
      if (refusal.code !== "UNAUTHORIZED") return false;
      hostToken.write("");
      notify("");
      showSignIn(true, "That is not this server's host token.");
      return true;
    },
  });
  byId("sign-in-refusal").before(hostTokenForm("Sign in", refresh));
  onPress(byId("sign-out"), signOut);
  if (hostToken.read()) refresh();
  else showSignIn(true);
  return refresh;
}

/** A server that is unwell may still take the host's moves, so its trouble is one more warning. */
function serverWarnings() {
  return request("/health", POLL_OPTIONS).then(({ warnings = [] }) => warnings, ({ message }) => [message]);
}

function showSignIn(isShown, refusal = "") {
  byId("sign-in").hidden = !isShown;
  byId("console").hidden = byId("sign-out").hidden = isShown;
  setText(byId("sign-in-refusal"), refusal);
  if (isShown) byId("sign-in").querySelector("input").focus();
}

async function signOut() {
  const question = "Sign out without saving the new tokens?";
  const consequence = "The server cannot show them again. You would have to replace each one.";
  if (hasUnsavedTokens() && !(await confirmLoss({ question, consequence, action: "Sign out" }))) return;
  hostToken.write("");
  joinCodes.write({});
  forgetTokens();
  location.assign("/host");
}
