import { confirmLeaving, confirmLoss } from "../confirm.js";
import { byId, ignoreRepeats, notify, onPress } from "../dom.js";
import { count } from "../format.js";
import { createLoader } from "../loader.js";
import { Refusal, request } from "../request.js";
import { keptInTab } from "../storage.js";
import { createView } from "../view.js";
import { createConnection } from "./connection.js";
import { askForPracticeToken, createDealForm, resetFor } from "./deal.js";
import { allEdits, removeEdits } from "./edits.js";
import { createForm } from "./form.js";
import { drawGrade } from "./grade.js";
import { createSelectedRows, drawBrief, drawChecks, drawResult, drawTally } from "./panels.js";
import { createTables } from "./tables.js";

const PLAYED_ELSEWHERE = ["STEP_CONFLICT", "EPISODE_OVER"];
const FIRST_PAGE = { table: "", show: "", offset: 0 };

// { key, drop }. The episode's key is a secret, so it stays out of the URL. Each tab has its own.
const kept = keptInTab("playground-episode", null);
const view = createView({ task: "", seed: "", rows: "", ...FIRST_PAGE });
const connection = createConnection({
  onSlow: () => notify("The server is slow to answer. Still waiting…"),
  onLost: () => notify("Connection lost. Reconnecting… Nothing that you have done is lost."),
});
const drawSelectedRows = createSelectedRows();
let dealForm, form, tables;
let seen = null;
let isBusy = false;

function show({ observation, done }) {
  seen = observation;
  if (done) forgetUnapplied();
  byId("episode").hidden = false;
  byId("moves").disabled = done;
  if (seen.brief) drawBrief(seen);
  drawTally(seen);
  drawResult(seen.result);
  drawChecks(seen, tables.showCheck);
  drawGrade(seen.grade);
  drawSelectedRows(seen.result);
  tables.show(seen);
  if (done) byId("grade").focus();
}

/** Runs one exchange with the server at a time. What `ask` returns is shown as a notice. */
async function exchange(ask) {
  if (isBusy) return;
  isBusy = true;
  document.body.classList.add("busy");
  try {
    notify((await ask()) ?? "");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message);
    if (error.code === "NO_EPISODE") forgetEpisode();
  } finally {
    isBusy = false;
    document.body.classList.remove("busy");
    byId("welcome").hidden = seen !== null;
  }
}

function forgetEpisode() {
  seen = null;
  kept.write(null);
  forgetUnapplied();
  byId("episode").hidden = true;
}

function forgetUnapplied() {
  removeEdits(allEdits());
  form.clear();
}

/** What the reader has typed and not applied, in words. `sending` is a step that is about to apply some of it. */
function unapplied(sending) {
  const edits = allEdits().length - (sending?.edits?.length ?? 0);
  const drafts = form.unapplied().filter((op) => sending?.edits || op !== sending?.action.op);
  const parts = [...(edits ? [`${count(edits, "edit")} in the table`] : []), ...drafts.map((op) => `what you typed for ${op}`)];
  return parts.length ? `You have not applied ${parts.join(", or ")}.` : "";
}

async function mayAbandon() {
  if (!seen || seen.grade || (seen.step_count === 0 && !unapplied())) return true;
  const consequence = `The episode that you are playing will be lost, after ${count(seen.step_count, "step")}. ${unapplied()}`;
  return confirmLoss({ question: "Deal another drop?", consequence, action: "Deal another" });
}

async function mayEnd(step) {
  const ends = step.action.op === "submit" || seen.step_count + 1 >= seen.max_steps;
  if (!ends || !unapplied(step)) return true;
  const consequence = `${unapplied(step)} The tables will be graded without that.`;
  return confirmLoss({ question: "End the episode?", consequence, action: "End it" });
}

async function deal(drop, page = FIRST_PAGE) {
  if (dealForm.whyNot(drop.task)) return dealForm.whyNot(drop.task);
  if (!byId("deal").reportValidity() || !(await mayAbandon())) return;
  let reply;
  try {
    reply = await connection.reset(resetFor(drop));
  } catch (error) {
    if (error.code !== "UNAUTHORIZED") throw error;
    return askForPracticeToken();
  }
  const dealt = { ...drop, seed: String(reply.observation.seed) };
  kept.write({ key: reply.observation.episode_key, drop: dealt });
  view.update({ ...dealt, ...page });
  forgetUnapplied();
  show(reply);
}

const resume = async (key) => show(await connection.reset({ resume: key }));

/** `step` has an `action`, and may have `onApplied`. */
async function take(step) {
  if (!(await mayEnd(step))) return;
  let reply;
  try {
    reply = await connection.step(seen, step.action);
  } catch (error) {
    if (!PLAYED_ELSEWHERE.includes(error.code)) throw error;
    await resume(seen.episode_key);
    return "This episode went on in another tab, so your action was not applied. Here is how it stands now.";
  }
  if (reply.observation.result.ok) step.onApplied?.();
  show(reply);
}

/** A reload goes on with the tab's episode. A link to another drop deals that one, if the reader lets it. */
async function begin() {
  const { task, seed, rows, ...page } = view.state;
  const linked = { task, seed, rows };
  const episode = kept.read();
  const isAnotherDrop = task && JSON.stringify(linked) !== JSON.stringify(episode?.drop);
  dealForm.fill(task || !episode ? linked : episode.drop);
  if (episode) {
    view.update({ ...episode.drop, ...(isAnotherDrop && FIRST_PAGE) });
    await resume(episode.key).catch((error) => {
      if (!isAnotherDrop || error.code !== "NO_EPISODE") throw error;
      forgetEpisode();
    });
  }
  if (isAnotherDrop) return deal(linked, page);
}

function onSubmit(id, ask) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    exchange(ask);
  });
}

function start([{ tasks }, schema]) {
  dealForm = createDealForm(tasks);
  form = createForm(schema);
  tables = createTables(view, form, (step) => exchange(() => take(step)));
  byId("deal").hidden = false;
  onSubmit("deal", () => deal(dealForm.read()));
  onSubmit("operation", () => take(form.read()));
  onPress(byId("undo"), () => exchange(() => take({ action: { op: "undo" } })));
  onPress(byId("submit"), () => exchange(() => take({ action: { op: "submit" } })));
  for (const id of ["deal", "operation", "editing"]) ignoreRepeats(byId(id));
  confirmLeaving(() => Boolean(unapplied()));
  exchange(begin);
}

createLoader(byId("deal"), { ask: () => Promise.all([request("/tasks"), request("/web/operations")]), draw: start }).load();
