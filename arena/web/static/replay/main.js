import { thisTournament } from "../address.js";
import { byId, html, notify, onPress, setEnabled, setOptions, setText } from "../dom.js";
import { hostToken, hostTokenForm } from "../host-token.js";
import { createLoader } from "../loader.js";
import { nameElement, shortNames } from "../name.js";
import { request } from "../request.js";
import { dropsInOrder } from "../rounds.js";
import { createView } from "../view.js";
import { readLink } from "./link.js";
import { createPane } from "./pane.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const LONGEST_OPTION = 28;
const FIRST_PAGES = { offset: 0, beside_offset: 0 };
const OFFSETS = Object.keys(FIRST_PAGES);
const FIRST_ATTEMPTS = { attempt: 1, beside_attempt: 1 };
const ATTEMPTS = Object.keys(FIRST_ATTEMPTS);
const FOR_THE_HOST = {
  frozen: "Until the host reveals the last scores, the replays are for the host alone.",
  cancelled: "This tournament was cancelled, so its replays are for the host alone.",
  over: "This tournament has a private task, so its replays are for the host alone.",
};
const AMENDED = { void_drop: "This drop is void, and counts for nobody: ", correct_truth: "The host corrected this drop's truth, and it is graded by that: " };

const view = createView({ round: "", drop: "", entrant: "", beside: "", step: 0, table: "", rows: "step", ...FIRST_PAGES, ...FIRST_ATTEMPTS });
const [drop, entrant, rival, step, table, rows] = ["drop", "entrant", "rival", "step", "table", "rows"].map(byId);
let tournament;
let panes = [];

const ask = (path, query) => request(`${thisTournament()}${path}?${new URLSearchParams(query)}`, { token: hostToken.read() });

const replays = createLoader(byId("replay"), {
  ask: (queries) => Promise.all(queries.map((query) => ask("/replays", query))),
  draw: drawReplays,
  onRefusal: offerHostToken,
});

const choices = createLoader(byId("choice"), {
  ask: () => Promise.all([request(thisTournament()), request(`${thisTournament()}/standings`)]),
  draw: drawChoices,
});

function drawChoices([latest, { standings }]) {
  tournament = latest;
  document.title = `Replay · ${tournament.name} · Clean Arena`;
  byId("title").replaceChildren(nameElement(tournament.name));
  const names = [...standings.map(({ name }) => name), ...tournament.disqualified];
  if (!names.length) return notify("This tournament has no entrants.");

  const link = readLink(view.state, tournament, names);
  const labels = shortNames(names, LONGEST_OPTION);
  const entrants = names.map((name) => [name, `${labels.get(name)}${tournament.disqualified.includes(name) ? " (disqualified)" : ""}`]);
  offer(drop, dropsInOrder(tournament.rounds).map(dropOption), link.round && `${link.round}.${link.drop}`);
  offer(entrant, entrants, link.entrant);
  setOptions(rival, [["", "nobody"], ...entrants], link.beside);
  byId("choice").hidden = false;
  notify(link.problems.join(" "));
  loadChosen();
}

const offer = (select, pairs, chosen) => setOptions(select, chosen ? pairs : [["", "Pick one"], ...pairs], chosen);

function dropOption({ round, drop }) {
  const { task, warmup } = tournament.rounds[round - 1];
  const rulings = amendmentsOf(round, drop);
  const ruling = isVoid(rulings) ? " (void)" : rulings.length ? " (corrected)" : "";
  return [`${round}.${drop}`, `Round ${round}, drop ${drop}${ruling}${warmup ? " (warm-up)" : ""} · ${task.split("@")[0]}`];
}

const amendmentsOf = (round, drop) => tournament.amendments.filter((each) => each.round === Number(round) && each.drop === Number(drop));

const isVoid = (amendments) => amendments.some(({ kind }) => kind === "void_drop");

function loadChosen() {
  panes = [];
  replays.element.hidden = !drop.value || !entrant.value;
  if (replays.element.hidden) return;
  const [round, number] = drop.value.split(".");
  view.update({ round, drop: number, entrant: entrant.value, beside: rival.value });
  const names = [entrant.value, rival.value].filter(Boolean);
  replays.load(names.map((name, index) => ({ round, drop: number, entrant: name, attempt: view.state[ATTEMPTS[index]] || 1 })));
}

/** Returns whether each attempt that was asked for was made. If not, the last is on its way. */
function offerAttempts(answers, queries) {
  for (const [index, key] of ATTEMPTS.entries()) {
    const made = Math.max(1, answers[index]?.attempts ?? 1);
    const numbers = Array.from({ length: made }, (_, at) => String(at + 1));
    setOptions(byId(key), numbers.map((number) => [number, `${number} of ${made}`]), String(view.state[key]));
    byId(key).closest("label").hidden = made < 2;
    if (queries[index]?.attempt > made) {
      choose({ [key]: made });
      notify(`There is no attempt ${queries[index].attempt} by ${queries[index].entrant}. This is the last.`);
      return false;
    }
  }
  return true;
}

function drawReplays(answers, queries) {
  if (!offerAttempts(answers, queries)) return;
  const rulings = amendmentsOf(view.state.round, view.state.drop);
  byId("rulings").replaceChildren(
    ...rulings.map(({ kind, reason }) => html("li", { class: "warning" }, AMENDED[kind], html("bdi", {}, reason))),
  );
  panes = answers.map((replay, index) =>
    createPane(replay, {
      askScene: (query) => ask("/replays/scene", { ...queries[index], ...query }),
      caveat: whyNotCounted(replay.entrant, rulings),
      onStep: goTo,
      onTable: (name) => change({ table: name, ...FIRST_PAGES }),
      onTurn: (offset) => change({ [OFFSETS[index]]: offset }),
    }),
  );
  byId("panes").replaceChildren(...panes.map(({ element }) => element));
  const { tables } = answers[0];
  setOptions(table, [["", "the one worked on"], ...tables.map((name) => [name, name])]);
  table.closest("label").hidden = tables.length < 2;
  step.max = Math.max(...answers.map(({ steps }) => steps.length - 1));
  byId("unlock").hidden = true;
  byId("replay").hidden = false;
  leaveOutWhatIsNotThere(tables);
  show();
}

function whyNotCounted(name, rulings) {
  if (isVoid(rulings)) return "No score: this drop is void";
  return tournament.disqualified.includes(name) ? "No score: disqualified" : "";
}

function leaveOutWhatIsNotThere(tables) {
  const asked = { ...view.state };
  function replace(changes, words) {
    view.update(changes);
    notify(`${byId("notice").textContent} ${words}`.trim());
  }
  if (asked.step > Number(step.max)) replace({ step: Number(step.max) }, `There is no step ${asked.step}. This is the last.`);
  if (asked.table && !tables.includes(asked.table)) replace({ table: "" }, `This drop has no table called “${asked.table}”.`);
  if (![...rows.options].some(({ value }) => value === asked.rows)) replace({ rows: "step" }, `There is no filter called “${asked.rows}”.`);
}

function show() {
  const { state } = view;
  [step.value, table.value, rows.value] = [state.step, state.table, state.rows];
  setText(byId("position"), `Step ${state.step} of ${step.max}`);
  setEnabled(byId("back"), state.step > 0);
  setEnabled(byId("forward"), state.step < Number(step.max));
  panes.forEach((pane, index) => pane.show({ ...state, offset: state[OFFSETS[index]] }));
}

function change(changes) {
  view.update(changes);
  notify("");
  show();
}

function goTo(number) {
  if (panes.length && number >= 0 && number <= Number(step.max)) change({ step: number, ...FIRST_PAGES });
}

function choose(changes) {
  view.update({ ...changes, ...FIRST_PAGES });
  notify("");
  loadChosen();
}

/** Returns whether the host's token would get the replay. */
function offerHostToken({ code }) {
  const reason = FOR_THE_HOST[tournament.phase];
  if (!reason || !["UNAUTHORIZED", "CONFLICT"].includes(code)) return false;
  if (hostToken.read()) notify("That is not the host token.");
  hostToken.write("");
  setText(byId("unlock-reason"), reason);
  byId("unlock").hidden = false;
  byId("unlock").querySelector("input").focus();
  return true;
}

drop.onchange = () => choose({ step: 0, table: "", ...FIRST_ATTEMPTS });
entrant.onchange = () => choose({ attempt: 1 });
rival.onchange = () => choose({ beside_attempt: 1 });
for (const key of ATTEMPTS) byId(key).onchange = () => choose({ [key]: Number(byId(key).value), step: 0 });
step.oninput = () => goTo(step.valueAsNumber);
table.onchange = rows.onchange = () => change({ table: table.value, rows: rows.value, ...FIRST_PAGES });
onPress(byId("back"), () => goTo(view.state.step - 1));
onPress(byId("forward"), () => goTo(view.state.step + 1));

byId("unlock").append(
  hostTokenForm("Show the replay", () => {
    notify("");
    loadChosen();
  }),
);

addEventListener("keydown", (event) => {
  const isTaken = event.altKey || event.metaKey || event.target.closest("input, select, .sheet");
  if (!(event.key in ARROWS) || isTaken) return;
  event.preventDefault();
  goTo(view.state.step + ARROWS[event.key]);
});

choices.load();
