// What the host has written: the rules, and the announcements.

import { thisTournament } from "../address.js";
import { announcementItems } from "../announcements.js";
import { showDescription } from "../description.js";
import { byId, setText } from "../dom.js";
import { count } from "../format.js";
import { request } from "../request.js";
import { createRefetch } from "./refetch.js";

/** The description never changes, and is too long for the feed. */
export const loadRules = createRefetch({
  ask: (options) => request(thisTournament(), options),
  onAnswer({ description_html }) {
    showDescription(byId("description"), description_html);
    byId("rules").hidden = !description_html;
  },
});

/** The latest is always in view, and the others are folded away. */
export function drawAnnouncements(announcements) {
  const [latest, ...earlier] = announcementItems(announcements);
  byId("news").classList.toggle("panel", Boolean(latest));
  if (byId("latest").textContent !== (latest?.textContent ?? "")) byId("latest").replaceChildren(latest);
  byId("earlier").hidden = !earlier.length;
  setText(byId("earlier").querySelector("summary"), count(earlier.length, "earlier announcement"));
  byId("earlier").querySelector("ol").replaceChildren(...earlier);
}
