// The form for a join code. It stays with the tournament that it shows, whatever the host does to it.

import { html, ignoreRepeats, setEnabled, setOptions, setText } from "../dom.js";
import { nameElement, shortNames } from "../name.js";
import { whenChanged } from "../paint.js";

const LONGEST_OPTION = 28;

/** Makes `element`. `offer` takes the tournaments as they now are. `onJoin` gets one, a name and a code. */
export function createJoinForm(onJoin) {
  const which = html("select", { required: "" });
  const name = html("input", { required: "", maxlength: 100, autocomplete: "off" });
  const code = html("input", { required: "", maxlength: 100, autocomplete: "off", autocapitalize: "off" });
  const submit = html("button", { class: "primary" }, "Join");
  const whichLabel = html("label", { class: "wide" }, "Tournament", which);
  const heading = html("p", { class: "wide" });
  const closed = html("p", { class: "wide refusal", role: "alert" });
  const fields = [html("label", {}, "Your name", name), html("label", {}, "Join code", code)];
  const element = html("form", { class: "controls", hidden: "" }, whichLabel, heading, ...fields, submit, closed);
  const drawHeading = whenChanged((title) => heading.replaceChildren(...(title ? ["Join ", html("b", {}, nameElement(title))] : [])));
  let listed = [];
  let chosen = null;

  function offer(tournaments) {
    listed = tournaments;
    const open = listed.filter(({ join_code_offered }) => join_code_offered);
    if (!chosen && open.length === 1) chosen = open[0];
    const latest = listed.find(({ id }) => id === chosen?.id);
    const choices = !chosen || open.includes(latest) ? open : [chosen, ...open];
    const labels = shortNames([...new Set(choices.map((each) => each.name))], LONGEST_OPTION);
    const pairs = choices.map((each) => [each.id, `${labels.get(each.name)} (${each.id})`]);
    setOptions(which, chosen ? pairs : [["", "Choose one"], ...pairs], chosen?.id);
    element.hidden = !choices.length;
    whichLabel.hidden = choices.length < 2;
    drawHeading(chosen?.name);
    setText(closed, chosen ? whyClosed(latest) : "");
    setEnabled(submit, !closed.textContent);
  }

  which.onchange = () => {
    chosen = listed.find(({ id }) => id === which.value) ?? chosen;
    offer(listed);
  };
  element.onsubmit = (event) => {
    event.preventDefault();
    if (!closed.textContent) onJoin(chosen, name.value.trim(), code.value.trim());
  };
  ignoreRepeats(element);
  return { element, offer };
}

function whyClosed(tournament) {
  if (!tournament) return "This tournament is no longer listed.";
  if (tournament.join_code_offered) return "";
  if (tournament.phase === "cancelled") return "The host has cancelled this tournament.";
  if (["frozen", "over"].includes(tournament.phase)) return "This tournament is over.";
  if (tournament.phase === "waiting") return "The host has withdrawn the join code, or the tournament is full. Ask the host for a token.";
  return "This tournament has started, and takes no join code. Ask the host for a token.";
}
