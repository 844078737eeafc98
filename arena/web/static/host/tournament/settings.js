// The tournament as a whole: its rounds, planning another like it, unlisting, cancelling and deleting.

import { confirmLoss } from "../../confirm.js";
import { showDescription } from "../../description.js";
import { byId, onPress, setText } from "../../dom.js";
import { count } from "../../format.js";
import { createTable, headingRow, tableRow } from "../../table.js";
import { onSubmit } from "../form.js";
import { draft } from "../handover.js";
import { erase } from "../session.js";
import { asLength } from "../time.js";

export function createSettings(page) {
  const table = createTable("Rounds", { class: "list" });

  async function planAnother() {
    const question = "Replace the tournament that you were building?";
    if (draft.read() && !(await confirmLoss({ question, consequence: "What you typed for it is lost.", action: "Replace it" }))) return;
    const { name, description, series, frozen_rounds, unlisted, rounds } = page.tournament;
    const fields = rounds.map((round) => ({ ...round, ...asLength(round.duration_s), task: round.task.split("@")[0] }));
    draft.write({ plan: { name, description, series, frozen_rounds, unlisted }, rounds: fields });
    location.assign("/host?tab=new");
  }

  async function cancel() {
    const consequence = "It ends for good, with no final result, and no more scores are revealed.";
    if (await confirmLoss({ question: `Cancel ${page.tournament.name}?`, consequence, action: "End it for good" })) await page.act("cancel");
  }

  async function remove() {
    const consequence = "Its results, episodes and entrants are erased for good. Download its marks and its export first.";
    if (!(await confirmLoss({ question: `Delete ${page.tournament.name}?`, consequence, action: "Delete it" }))) return;
    await erase(page.path);
    // Once the form has stopped being busy, so that the browser does not ask before leaving.
    setTimeout(() => location.assign("/host"));
  }

  async function toggleListing() {
    await page.act("listing", { unlisted: !page.tournament.unlisted });
  }

  byId("plan").append(table.element);
  onPress(byId("plan-another"), planAnother);
  onSubmit(byId("listing"), toggleListing);
  onSubmit(byId("cancel"), cancel);
  onSubmit(byId("delete"), remove);

  return function draw({ rounds, phase, unlisted, description_html }) {
    table.show([headingRow(["Round", "Task", "Drops", "Length", "Settings"])], rounds.map(roundRow));
    showDescription(byId("description"), description_html);
    setText(byId("listing").querySelector("p"), unlisted ? "It is unlisted: only those who have its link find it." : "It is in the public list.");
    setText(byId("listing").querySelector("button"), unlisted ? "List it" : "Unlist it");
    byId("delete").hidden = phase !== "over" && phase !== "cancelled";
    byId("cancel").hidden = !byId("delete").hidden;
  };
}

function roundRow({ task, drops, duration_s, ...others }, index) {
  const { length, unit } = asLength(duration_s);
  const settings = Object.entries(others).filter(([, value]) => value !== null);
  const written = settings.map(([key, value]) => `${key} = ${[value].flat().join(", ")}`);
  return tableRow(index, [index + 1, task, drops, count(length, unit.slice(0, -1)), written.join("; ")]);
}
