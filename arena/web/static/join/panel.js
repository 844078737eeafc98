// How to enter a tournament: the entries that this browser has, the form for a join code, and the commands.

import { html, replaceKeepingFocus, setText } from "../dom.js";
import { whenChanged } from "../paint.js";
import { entryCard, instructions, unansweredCard } from "./card.js";
import { allEntries, commandFacts, entriesIn, entryFor, forget, join } from "./entries.js";
import { createJoinForm } from "./form.js";

/**
 * Fills `box`. `offer` takes the tournaments that the page is about; with `onlyThese`, entries in others are not
 * shown. `onChange` is called when an entry comes or goes.
 */
export function createJoining(box, { onlyThese = false, onChange = () => {} } = {}) {
  const cards = html("div", { class: "entries", tabindex: -1 });
  const refusal = html("p", { class: "refusal", role: "alert" });
  const form = createJoinForm((tournament, name, code) => send(entryFor(tournament, name, code)));
  const invited = html("details", {});
  let tournaments = null;
  let isSending = false;

  const entries = () => (onlyThese ? tournaments.flatMap(entriesIn) : allEntries());

  async function send(entry) {
    if (isSending) return;
    isSending = true;
    setText(refusal, "");
    try {
      if (!entry.token) await join(entry);
      form.element.reset();
    } catch (error) {
      setText(refusal, error.message);
    }
    isSending = false;
    refresh();
    if (!refusal.textContent) cards.focus();
  }

  function card(entry) {
    if (!entry.token) return unansweredCard(entry, () => send(entry));
    return entryCard(entry, () => {
      forget(entry);
      refresh();
    });
  }

  const drawCards = whenChanged(() => replaceKeepingFocus(cards, entries().map(card)));
  const drawInvited = whenChanged((facts) => {
    const summary = html("summary", {}, "If the host gave you a token");
    invited.replaceChildren(summary, html("div", { class: "joining" }, ...instructions(JSON.parse(facts), "TOKEN")));
  });
  const openInvited = whenChanged((isTheOnlyWay) => (invited.open = isTheOnlyWay));

  function offer(latest) {
    tournaments = latest;
    form.offer(tournaments);
    drawCards(JSON.stringify(entries()));
    drawInvited(JSON.stringify(tournaments.length === 1 ? commandFacts(tournaments[0]) : { id: "ID" }));
    invited.hidden = entries().length > 0;
    if (onlyThese && entries().some(({ token }) => token)) form.element.hidden = true;
    openInvited(form.element.hidden);
  }

  function refresh() {
    if (!tournaments) return;
    offer(tournaments);
    onChange();
  }

  box.append(cards, form.element, refusal, invited);
  addEventListener("storage", refresh);
  addEventListener("pageshow", refresh);
  return { offer, isInUse: () => entries().length > 0 || !form.element.hidden };
}
