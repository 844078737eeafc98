// The three ways in: a roster, an invitation by name, and a join code.

import { confirmLoss } from "../../confirm.js";
import { byId, setText } from "../../dom.js";
import { count } from "../../format.js";
import { hasEnded } from "../../rounds.js";
import { copyButton } from "../../save.js";
import { onSubmit, showNotes } from "../form.js";
import { joinCodes, keepJoinCode } from "../handover.js";
import { createReading, encodeFile } from "../upload.js";

export function createAdmission(page) {
  const reading = createReading(byId("roster"));

  async function addRoster({ file, column }) {
    showNotes(byId("roster-notes"), []);
    const added = await page.act("roster/file", { file: await encodeFile(file), column, reading: reading.read() });
    page.tokens.addRoster(page.tournament, added);
    showNotes(byId("roster-notes"), added.notes);
    byId("roster").reset();
    return `Added ${count(added.invitations.length, "entrant")}.`;
  }

  async function invite({ name }) {
    page.tokens.addOne(page.tournament, await page.act("entrants", { name: name.trim() }));
    byId("invite").reset();
  }

  async function changeCode(_, route) {
    const { id, join_code_offered } = page.tournament;
    const isWithdrawing = route === "join-code/withdraw";
    const question = isWithdrawing ? "Withdraw the join code?" : "Replace the join code?";
    const consequence = "The present code stops working for good. Those who have joined stay.";
    if (join_code_offered && !(await confirmLoss({ question, consequence, action: isWithdrawing ? "Withdraw it" : "Replace it" }))) return;
    const { join_code = "" } = await page.act(route);
    keepJoinCode(id, join_code);
    draw(page.tournament);
    if (join_code && page.tournament.phase !== "waiting") return "After the start, a code works only if the tournament was made with late joining.";
  }

  function draw(tournament) {
    const isOffered = tournament.join_code_offered;
    const code = (isOffered && joinCodes.read()[tournament.id]) || "";
    byId("admission").hidden = hasEnded(tournament);
    byId("code-shown").hidden = !code;
    byId("withdraw").hidden = !isOffered;
    setText(byId("code"), code);
    setText(byId("code-state"), codeInWords(isOffered, code));
  }

  onSubmit(byId("roster"), addRoster, { onRefusal: reading.onRefusal });
  onSubmit(byId("invite"), invite);
  onSubmit(byId("join-code"), changeCode);
  byId("code").after(copyButton(byId("code"), "the join code"));
  return draw;
}

function codeInWords(isOffered, code) {
  if (!isOffered) return "No code works at present.";
  return code ? "Anyone with this code can join, on the scoreboard." : "A code works, but the server cannot show it again.";
}
