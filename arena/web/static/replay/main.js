import { thisTournament } from "../address.js";
import { byId, setOptions, setText, userText } from "../dom.js";
import { newestOnly, request } from "../json.js";
import { dropsInOrder } from "../rounds.js";
import { createPane } from "./pane.js";

// The host's token travels in a header, and is kept for this tab alone.
const KEPT = "host-token";
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

const [drop, entrant, rival, step, table, rows] = ["drop", "entrant", "rival", "step", "table", "rows"].map(byId);
const asked = new URLSearchParams(location.search);
let panes = [];

const ask = (path, query) =>
  request(`${thisTournament()}${path}?${new URLSearchParams(query)}`, { token: sessionStorage.getItem(KEPT) });

function chosenDrop() {
  const [round, number] = drop.value.split(".");
  return { round, drop: number };
}

const fetchReplays = newestOnly((queries) => Promise.all(queries.map((query) => ask("/replays", query))));

async function load(atStep) {
  const queries = [entrant.value, rival.value].filter(Boolean).map((name) => ({ ...chosenDrop(), entrant: name }));
  const replays = await fetchReplays(queries);
  panes = replays.map((replay, index) =>
    createPane(replay, (more) => ask("/replays/scene", { ...queries[index], ...more }), { onStep: goTo, onError: fail }),
  );
  byId("panes").replaceChildren(...panes.map(({ element }) => element));
  setOptions(table, [["", "the one worked on"], ...replays[0].tables.map((name) => [name, name])]);
  table.closest("label").hidden = replays[0].tables.length < 2;
  step.max = Math.max(...replays.map(({ steps }) => steps.length - 1));
  byId("unlock").hidden = true;
  byId("replay").hidden = false;
  goTo(atStep);
}

function goTo(number) {
  step.value = number;
  setText(byId("notice"), "");
  setText(byId("position"), `Step ${step.value} of ${step.max}`);
  byId("back").disabled = step.value === "0";
  byId("forward").disabled = step.value === step.max;
  for (const pane of panes) pane.show({ step: step.valueAsNumber, table: table.value, rows: rows.value });
  const address = { ...chosenDrop(), entrant: entrant.value, ...(rival.value && { beside: rival.value }), step: step.value };
  history.replaceState(null, "", `?${new URLSearchParams(address)}`);
}

function fail({ code, message }) {
  if (code !== "UNAUTHORIZED") return setText(byId("notice"), message);
  setText(byId("notice"), sessionStorage.getItem(KEPT) ? "That is not the host token." : "");
  sessionStorage.removeItem(KEPT);
  byId("unlock").hidden = false;
  byId("token").focus();
}

function reload(atStep) {
  load(atStep).catch((error) => {
    byId("replay").hidden = true;
    fail(error);
  });
}

async function begin() {
  const [tournament, { standings }] = await Promise.all([ask(""), ask("/standings")]);
  document.title = `Replay · ${tournament.name} · Clean Arena`;
  byId("title").replaceChildren(userText(tournament.name));
  const drops = dropsInOrder(tournament.rounds).map(({ round, drop }) => [
    `${round}.${drop}`,
    `Round ${round}, drop ${drop} · ${tournament.rounds[round - 1].task.split("@")[0]}`,
  ]);
  const names = standings.map(({ name }) => [name, name]);
  if (!names.length) return fail({ message: "This tournament has no entrants." });
  setOptions(drop, drops, `${asked.get("round")}.${asked.get("drop")}`);
  setOptions(entrant, names, asked.get("entrant"));
  setOptions(rival, [["", "nobody"], ...names], asked.get("beside"));
  byId("choice").hidden = false;
  reload(Number(asked.get("step")) || 0);
}

drop.onchange = () => reload(0);
entrant.onchange = rival.onchange = () => reload(step.valueAsNumber);
step.oninput = table.onchange = rows.onchange = () => goTo(step.valueAsNumber);
byId("back").onclick = () => goTo(step.valueAsNumber - 1);
byId("forward").onclick = () => goTo(step.valueAsNumber + 1);

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(KEPT, byId("token").value.trim());
  byId("unlock").reset();
  reload(Number(asked.get("step")) || 0);
};

addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const isTaken = altKey || metaKey || target.closest("input, select, .sheet");
  if (panes.length && key in ARROWS && !isTaken) goTo(step.valueAsNumber + ARROWS[key]);
});

begin().catch(fail);
