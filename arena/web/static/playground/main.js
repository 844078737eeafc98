import { byId, setOptions, setText } from "../dom.js";
import { request } from "../json.js";
import { createForm } from "./form.js";
import { createLine } from "./line.js";
import { drawBrief, drawChecks, drawGrade, drawResult, drawTally } from "./panels.js";
import { createTable } from "./table.js";

// The episode's key is a secret, so it stays out of the URL. Each tab has its own, which outlives a reload.
const KEPT = "playground-episode";
const PLAYED_ELSEWHERE = ["STEP_CONFLICT", "EPISODE_OVER"];

const notify = (text) => setText(byId("notice"), text);
const line = createLine(() => notify("Connection lost. Reconnecting… Nothing that you have done is lost."));

const [{ tasks }, schema] = await Promise.all([request("/tasks"), request("/web/operations")]).catch((error) => {
  notify(`${error.message} Reload the page to try again.`);
  throw error;
});
const form = createForm(schema);
const table = createTable(form, notify);
let seen = null;
let busy = false;

function show({ observation, done }) {
  seen = observation;
  byId("episode").hidden = false;
  byId("moves").disabled = done;
  if (seen.brief) drawBrief(seen);
  drawTally(seen);
  drawResult(seen.result);
  drawChecks(seen, table.showCheck);
  drawGrade(seen.grade);
  table.show(seen);
  if (done) byId("grade").focus();
}

/** Runs one exchange at a time, so that a double click is one step. */
async function exchange(ask) {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    notify((await ask()) ?? "");
  } catch (error) {
    notify(error.message);
    if (error.code === "NO_EPISODE") forget();
  } finally {
    document.body.ariaBusy = busy = false;
    byId("welcome").hidden = seen !== null;
  }
}

function forget() {
  seen = null;
  sessionStorage.removeItem(KEPT);
  byId("episode").hidden = true;
}

async function deal() {
  const [task, seed, rows] = ["task", "seed", "rows"].map((id) => byId(id).value);
  const fields = { task, seed: readSeed(seed), rows: rows ? Number(rows) : null, profile: "native" };
  try {
    show(await line.reset({ ...fields, practice_token: byId("token").value.trim() || null }));
  } catch (error) {
    if (error.code !== "UNAUTHORIZED") throw error;
    byId("token").closest("label").hidden = false;
    byId("token").focus();
    return "This server needs its practice token. Ask the host for it, and deal again.";
  }
  form.clear();
  sessionStorage.setItem(KEPT, seen.episode_key);
  history.replaceState(null, "", `?${new URLSearchParams({ task, seed: seen.seed, ...(rows && { rows }) })}`);
  sessionStorage.setItem(`${KEPT}-address`, location.search);
}

const readSeed = (text) => (!text ? null : text.length === 32 ? text : BigInt(text).toString(16).padStart(32, "0"));

const resume = async (key) => show(await line.reset({ resume: key }));

async function step(action) {
  try {
    show(await line.step(seen, action));
  } catch (error) {
    if (!PLAYED_ELSEWHERE.includes(error.code)) throw error;
    await resume(seen.episode_key);
    return "This episode went on in another tab, so your action was not applied. Here is how it stands now.";
  }
  if (seen.result.ok && Object.values(action).some(Array.isArray)) form.clear();
}

const onSubmit = (id, ask) =>
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    exchange(ask);
  });

function suggestRows() {
  byId("rows").placeholder = tasks.find(({ id }) => id === byId("task").value)?.rows ?? "";
}

/** A reload goes on with the tab's episode. A link to another drop deals that one. */
async function begin() {
  const key = sessionStorage.getItem(KEPT);
  const dealtAt = sessionStorage.getItem(`${KEPT}-address`);
  if (key && !location.search) history.replaceState(null, "", dealtAt);
  const asked = new URLSearchParams(location.search);
  setOptions(byId("task"), tasks.filter((task) => !task.private).map(({ id }) => [id, id]), asked.get("task"));
  for (const id of ["seed", "rows"]) byId(id).value = asked.get(id) ?? "";
  suggestRows();
  if (key && location.search === dealtAt) return resume(key);
  if (!asked.has("task")) return;
  if (byId("task").value !== asked.get("task")) return "This server has no such task to practise. Pick another.";
  if (byId("deal").reportValidity()) return deal();
}

onSubmit("deal", deal);
onSubmit("operation", () => step({ ...form.read(), table: table.name() }));
byId("undo").onclick = () => exchange(() => step({ op: "undo" }));
byId("submit").onclick = () => exchange(() => step({ op: "submit" }));
byId("task").onchange = suggestRows;
exchange(begin);
