// What a host can do to one entrant.

import { confirmLoss } from "../../confirm.js";
import { byId } from "../../dom.js";
import { nameElement } from "../../name.js";
import { clearOutcome, onSubmit } from "../form.js";

/** Returns a function that opens the dialog for an entrant. `onClose` gets its name, as that now is. */
export function createEntrantDialog(page, onClose) {
  const dialog = byId("entrant");
  let name;

  const everywhere = () => (page.tournament.series ? ", in every tournament of the series" : "");

  async function rename({ new_name }) {
    ({ name } = await page.act("rename", { name, new_name: new_name.trim() }));
    dialog.close();
  }

  async function disqualify({ reason }) {
    const consequence = "Its play stops, and everyone can read the reason for good. You can reinstate it, but if it is the last one playing, the round closes.";
    if (!(await confirmLoss({ question: `Disqualify ${name}?`, consequence, action: "Disqualify" }))) return;
    await page.act("disqualify", { name, reason });
    dialog.close();
  }

  async function reinstate() {
    await page.act("reinstate", { name });
    dialog.close();
  }

  async function replaceToken() {
    const consequence = `The old token stops working at once${everywhere()}.`;
    if (!(await confirmLoss({ question: `Give ${name} a new token?`, consequence, action: "Replace it" }))) return;
    const invitation = await page.act("replace-token", { name });
    dialog.close();
    page.tokens.addOne(page.tournament, invitation);
  }

  async function eraseName() {
    const consequence = `The name and its roster row are erased for good${everywhere()}. The results stay, under “Anonymous” and a code.`;
    if (!(await confirmLoss({ question: `Erase the name ${name}?`, consequence, action: "Erase it" }))) return;
    ({ name } = await page.act("erase-name", { name }));
    dialog.close();
  }

  const actions = { rename, disqualify, reinstate, "replace-token": replaceToken, "erase-name": eraseName };
  for (const [id, action] of Object.entries(actions)) onSubmit(byId(id), action);
  dialog.onclose = () => {
    for (const form of dialog.querySelectorAll("form")) {
      form.reset();
      clearOutcome(form);
    }
    onClose(name);
  };

  return function open(entrant) {
    name = entrant.name;
    byId("entrant-name").replaceChildren(nameElement(name));
    byId("rename").elements.new_name.defaultValue = name;
    byId("disqualify").hidden = entrant.activity === "disqualified";
    byId("reinstate").hidden = entrant.activity !== "disqualified";
    dialog.showModal();
  };
}
