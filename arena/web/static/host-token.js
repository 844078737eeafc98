// The host's token. It is kept for this tab alone, and travels only in a header.

import { html } from "./dom.js";
import { keptInTab } from "./storage.js";

export const hostToken = keptInTab("host-token", "");

/** A form that keeps the token and then calls `onToken`. Its button is called `action`. */
export function hostTokenForm(action, onToken) {
  const input = html("input", { type: "password", required: "", autocomplete: "off", pattern: "[ -~]+" });
  const form = html(
    "form",
    { class: "controls", method: "post" },
    html("label", {}, "Host token", input),
    html("button", { class: "primary" }, action),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    hostToken.write(input.value.trim());
    form.reset();
    onToken();
  };
  return form;
}
