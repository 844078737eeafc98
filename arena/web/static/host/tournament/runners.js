// The tokens of the runners, which serve every tournament on the server.

import { confirmLoss } from "../../confirm.js";
import { byId, setOptions, setText } from "../../dom.js";
import { onSubmit } from "../form.js";
import { post } from "../session.js";

/** Returns a function that draws the answer of `GET /runner-tokens`. */
export function createRunners(page) {
  let known = [];

  async function makeToken({ name }) {
    const question = `Replace the token of the runner ${name}?`;
    if (known.includes(name) && !(await confirmLoss({ question, consequence: "The old one stops working at once.", action: "Replace it" }))) return;
    page.tokens.addRunner(await post("/runner-tokens", { name }));
    byId("new-runner").reset();
    page.refresh();
  }

  async function revoke({ name }) {
    const question = `Revoke the token of the runner ${name}?`;
    if (!(await confirmLoss({ question, consequence: "It stops working for good, in every tournament.", action: "Revoke it" }))) return;
    draw(await post("/runner-tokens/revoke", { name }));
  }

  function draw({ names }) {
    known = names;
    setOptions(byId("revoke-runner").elements.name, names.map((name) => [name, name]));
    byId("revoke-runner").hidden = !names.length;
  }

  setText(byId("runner-command"), `ARENA_RUNNER_TOKEN=TOKEN arena runner --url ${location.origin}`);
  onSubmit(byId("new-runner"), makeToken);
  onSubmit(byId("revoke-runner"), revoke);
  return draw;
}
