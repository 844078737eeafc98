import { announcementItems } from "../../announcements.js";
import { confirmLoss } from "../../confirm.js";
import { byId } from "../../dom.js";
import { onSubmit } from "../form.js";

export function createAnnouncing(page) {
  onSubmit(byId("announce"), async ({ text }) => {
    const consequence = "An announcement cannot be changed or taken back.";
    if (!(await confirmLoss({ question: "Tell everyone this?", consequence, action: "Announce it" }))) return;
    await page.act("announcements", { text });
    byId("announce").reset();
    return "Announced.";
  });

  return ({ announcements }) => byId("announced").replaceChildren(...announcementItems(announcements));
}
