// An entrant's own attempts in the warm-ups, which take its token to see.

import { thisTournament } from "../address.js";
import { byId, html, onPress, setText } from "../dom.js";
import { moment, percent, whole } from "../format.js";
import { entriesIn } from "../join/entries.js";
import { nameElement } from "../name.js";
import { request } from "../request.js";
import { hasOpenedAWarmup, isInAWarmup } from "../rounds.js";
import { keptInTab } from "../storage.js";
import { createTable, headingRow, tableRow } from "../table.js";
import { tokenForm } from "../token-form.js";
import { createRefetch } from "./refetch.js";

/**
 * `update(tournament)` shows the panel once a warm-up has opened, and `onAttempt(name)` is for when someone has begun
 * or ended one. `onName` is called with the name that the token turns out to have.
 */
export function createOwnAttempts(onName) {
  const typedToken = keptInTab(`entrant-token:${thisTournament()}`, "");
  const [drops, attempts] = ["Your drops", "Your attempts"].map((label) => createTable(label, { class: "list" }));
  const form = tokenForm("Your token", "Show", useToken);
  let tournament;
  let name = null;

  const token = () => typedToken.read() || entriesIn(tournament).find((entry) => entry.token)?.token;

  const outdate = createRefetch({
    ask: (options) => (token() ? request(`${thisTournament()}/attempts`, { ...options, token: token() }) : null),
    onAnswer: (own) => draw(token() ? own : null),
    onRefusal({ message, isTemporary }) {
      if (!isTemporary) draw(null);
      setText(byId("attempts-refusal"), isTemporary ? `${message} Trying again…` : message);
    },
  });

  function useToken(text) {
    typedToken.write(text);
    draw(null);
    outdate();
  }

  function draw(own) {
    const hadFocus = byId("attempts").contains(document.activeElement);
    form.hidden = Boolean(own);
    byId("own").hidden = !own;
    byId("forget-token").hidden = !typedToken.read();
    setText(byId("attempts-refusal"), "");
    if (hadFocus && !document.activeElement.checkVisibility()) byId("attempts").querySelector("summary").focus();
    if (own && own.name !== name) onName(own.name);
    name = own?.name ?? null;
    if (!own) return;
    byId("own-name").replaceChildren(nameElement(name));
    byId("again").hidden = !isInAWarmup(tournament);
    drops.show([headingRow(["Drop", "Best", "Used", "Next attempt"])], own.drops.map((each) => dropRow(each, tournament)));
    const newestFirst = own.attempts.toSorted((a, b) => b.started_at - a.started_at);
    attempts.show([headingRow(["Drop", "Attempt", "Score", "Begun"])], newestFirst.map(attemptRow), "You have made no attempt yet.");
  }

  function update(latest) {
    tournament = latest;
    byId("attempts").hidden = !hasOpenedAWarmup(tournament);
    if (!byId("attempts").hidden && token()) outdate();
  }

  byId("attempts-refusal").before(form);
  byId("own-tables").append(drops.element, attempts.element);
  onPress(byId("forget-token"), () => useToken(""));
  return { update, onAttempt: (whose) => whose === name && outdate() };
}

const dropName = ({ round, drop }) => `Round ${round}, drop ${drop}`;

function dropRow(allowance, tournament) {
  const { best, used, left } = allowance;
  const quota = left === null ? whole(used) : `${whole(used)} of ${whole(used + left)}`;
  return tableRow(dropName(allowance), [dropName(allowance), best === null ? "–" : `${percent(best)}%`, quota, whenNext(allowance, tournament)]);
}

function whenNext({ round, left, next_at }, tournament) {
  if (round !== tournament.round || !isInAWarmup(tournament)) return "Closed";
  if (left === 0) return "None left";
  return next_at ? `From ${moment(next_at)}` : "Now";
}

function attemptRow(each) {
  const score = each.score === null ? "In play" : `${percent(each.score)}%`;
  return tableRow(`${dropName(each)} ${each.attempt}`, [dropName(each), each.attempt, score, html("small", {}, moment(each.started_at))]);
}
