// What the standings and the leaderboard of the warm-ups have in common.

import { button, html, setText } from "../dom.js";
import { nameElement } from "../name.js";
import { hasEnded } from "../rounds.js";
import { headingRow } from "../table.js";

export const cell = (column, ...content) => html("td", { class: column }, ...content);

/** From each column's class and title. */
export function columnHeadings(columns) {
  return [headingRow(Object.entries(columns).map(([name, title]) => html("th", { scope: "col", class: name }, title)))];
}

/** The cell with an entrant's name, and the one whose "This is me" calls `onMe`. */
export function createNameCells(name, onMe) {
  const entrant = html("th", { scope: "row", class: "entrant" }, nameElement(name));
  const star = button("", () => onMe(name), { "aria-label": `This is me: ${name}`, title: "This is me" });

  function markAsMine(isMe) {
    entrant.parentNode.classList.toggle("mine", isMe);
    star.ariaPressed = String(isMe);
    setText(star, isMe ? "★" : "☆");
  }

  return { entrant, me: cell("me", star), markAsMine };
}

export function whyNoEntrants(tournament, total, search) {
  if (total) return `No entrant's name has “${search}” in it.`;
  if (tournament.disqualified.length) return "Every entrant has been disqualified.";
  return hasEnded(tournament) ? "Nobody entered." : "No entrants yet.";
}
