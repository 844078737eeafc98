// The tokens that the server has just made. It shows them once, so they stay in this tab until removed.

import { confirmLeaving, confirmLoss } from "../confirm.js";
import { button, html, replaceKeepingFocus } from "../dom.js";
import { count } from "../format.js";
import { nameElement } from "../name.js";
import { copyButton, saveFile } from "../save.js";
import { keptInTab } from "../storage.js";

// A batch is { purpose, file, text, isSaved }, with the `size` of a roster or one `name` and its `token`.
const batches = keptInTab("issued-tokens", []);

export const hasUnsavedTokens = () => batches.read().some(({ isSaved }) => !isSaved);

export const forgetTokens = () => batches.write([]);

/** Fills `box` with this tab's tokens, whichever tournament they are for. */
export function createTokens(box) {
  function keep(all) {
    batches.write(all);
    replaceKeepingFocus(box, all.map(card));
    box.hidden = !all.length;
  }

  function add(batch) {
    keep([batch, ...batches.read()]);
    box.querySelector("button").focus();
  }

  const without = ({ text }) => batches.read().filter((each) => each.text !== text);
  const markSaved = ({ text }) => keep(batches.read().map((each) => (each.text === text ? { ...each, isSaved: true } : each)));

  function save(batch) {
    saveFile(batch.file, new Blob([batch.text], { type: "text/plain" }));
    markSaved(batch);
  }

  async function remove(batch) {
    const question = "Remove from this browser?";
    const consequence = "The server cannot show a token again. One that you have not saved must be replaced.";
    if (await confirmLoss({ question, consequence, action: "Remove" })) keep(without(batch));
  }

  function card(batch) {
    const { purpose, name, token, size, isSaved } = batch;
    const whose = token ? ["The token of ", html("b", {}, nameElement(name))] : [html("b", {}, count(size, "token"))];
    const shown = html("code", { class: "token" }, token ?? "");
    const controls = html("div", { class: "controls" }, button(token ? "Download" : "Download tokens", () => save(batch), { class: "primary" }));
    if (token) controls.append(shown, copyButton(shown, `the token of ${name}`));
    controls.append(button("Remove", () => remove(batch)));
    const state = html("span", { class: isSaved ? "badge solid" : "badge" }, isSaved ? "Downloaded" : "Not downloaded");
    return html("div", { class: "issued", "data-key": batch.text.slice(-100) }, html("p", {}, ...whose, " for ", nameElement(purpose), " ", state), controls);
  }

  keep(batches.read());
  confirmLeaving(hasUnsavedTokens);
  return {
    addRoster({ id, name }, { csv, invitations }) {
      add({ purpose: name, size: invitations.length, file: `${id}-tokens.csv`, text: csv });
    },
    addOne(tournament, { name, token }) {
      const text = `Tournament: ${tournament.name} (${tournament.id})\nEntrant: ${name}\nToken: ${token}\n`;
      add({ purpose: tournament.name, name, token, file: `${tournament.id}-token.txt`, text });
    },
    addRunner({ name, token }) {
      add({ purpose: "running programs", name, token, file: "runner-token.txt", text: `${token}\n` });
    },
  };
}
