import { html } from "./dom.js";

/** A form for a secret, which it gives to `onToken` and never puts in a URL. Its button is called `action`. */
export function tokenForm(label, action, onToken) {
  const input = html("input", { type: "password", required: "", autocomplete: "off", pattern: "[ -~]+" });
  const form = html("form", { class: "controls", method: "post" }, html("label", {}, label, input), html("button", { class: "primary" }, action));
  form.onsubmit = (event) => {
    event.preventDefault();
    const token = input.value.trim();
    form.reset();
    onToken(token);
  };
  return form;
}
