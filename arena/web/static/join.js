// How to enter a tournament: a form for the join code, where there is one, and the command that plays.

import { tournamentPath } from "./address.js";
import { html, setOptions } from "./dom.js";
import { request } from "./json.js";

/** Fills `box`. `offer` takes the tournaments that the page is about. */
export function createJoining(box) {
  const which = html("select", {});
  const name = html("input", { required: "", maxlength: 100, autocomplete: "off" });
  const code = html("input", { required: "", maxlength: 100, autocomplete: "off", autocapitalize: "off" });
  const button = html("button", { class: "primary" }, "Join");
  const whichLabel = html("label", {}, "Tournament", which);
  const fields = [whichLabel, html("label", {}, "Your name", name), html("label", {}, "Join code", code)];
  const form = html("form", { class: "controls" }, ...fields, button);
  const refusal = html("p", { class: "refusal", "aria-live": "polite" });
  const words = html("p", { "aria-live": "polite" });
  const command = html("pre", {});
  let hasToken = false;

  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    const id = which.value;
    try {
      const body = { name: name.value.trim(), code: code.value.trim() };
      const { token } = await request(`${tournamentPath(id)}/join`, { body });
      hasToken = form.hidden = true;
      refusal.textContent = "";
      words.textContent = "You have joined. Copy this command now: its token is shown only once.";
      command.replaceChildren(...playCommand(id, token));
    } catch (error) {
      refusal.textContent = error.message;
    }
    button.disabled = false;
  };

  function offer(tournaments) {
    if (hasToken) return;
    const open = tournaments.filter(({ join_code_offered }) => join_code_offered);
    setOptions(which, open.map(({ id, name }) => [id, name]));
    form.hidden = !open.length;
    whichLabel.hidden = tournaments.length < 2;
    words.textContent = `${open.length ? "Or ask" : "Ask"} the host for a token. This command waits for the start and plays every round:`;
    command.replaceChildren(...playCommand(tournaments.length === 1 ? tournaments[0].id : "ID", "TOKEN"));
  }

  box.append(form, refusal, words, command);
  offer([]);
  return { offer, hasToken: () => hasToken };
}

/** In pieces, so that a line breaks inside an option only if it must. */
function playCommand(id, token) {
  const pieces = ["arena play", "--agent rules", `--url ${location.origin}`, `--tournament ${id}`, `--token ${token}`];
  return pieces.flatMap((piece) => [" ", html("span", {}, piece)]).slice(1);
}
