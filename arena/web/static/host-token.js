// The host's token. It is kept for this tab alone, and travels only in a header.

import { keptInTab } from "./storage.js";
import { tokenForm } from "./token-form.js";

export const hostToken = keptInTab("host-token", "");

/** A form that keeps the token and then calls `onToken`. Its button is called `action`. */
export function hostTokenForm(action, onToken) {
  return tokenForm("Host token", action, (token) => {
    hostToken.write(token);
    onToken();
  });
}
