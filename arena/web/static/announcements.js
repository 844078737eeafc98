import { html } from "./dom.js";
import { moment } from "./format.js";

/** The items of an `ol.announcements`, newest first. */
export function announcementItems(announcements) {
  return announcements.toReversed().map(({ text, at }) => html("li", {}, html("p", { dir: "auto" }, text), html("small", {}, moment(at))));
}
