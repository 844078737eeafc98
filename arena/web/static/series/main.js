// The totals of a series, with a column for each of its tournaments.

import { tournamentPath } from "../address.js";
import { byId, html, setOptions, setText } from "../dom.js";
import { count, percent } from "../format.js";
import { createNameList } from "../name-list.js";
import { nameElement, shortNames } from "../name.js";
import { whenChanged } from "../paint.js";
import { createPoll, POLL_OPTIONS } from "../poll.js";
import { request } from "../request.js";
import { tableRow } from "../table.js";
import { createView } from "../view.js";

const LONGEST_HEADING = 16;
const STAGES = { waiting: "coming", over: "", cancelled: "cancelled" };

// Until the reader chooses, the series' own rule holds.
const view = createView({ drop_worst: "" });
const list = createNameList("Entrants");

const query = () => (/^\d{1,9}$/.test(view.state.drop_worst) ? `?drop_worst=${Number(view.state.drop_worst)}` : "");
const ask = async () => JSON.stringify(await request(`${location.pathname}/standings${query()}`, POLL_OPTIONS));

const draw = whenChanged((json) => {
  const { id, final, drop_worst, tournaments, standings } = JSON.parse(json);
  const counted = tournaments.filter(({ counts }) => counts).length;
  const labels = shortNames(tournaments.map(({ name }) => name), LONGEST_HEADING);
  document.title = `${id} · Clean Arena`;
  byId("series").hidden = false;
  byId("title").replaceChildren(nameElement(id));
  setText(byId("certainty"), final ? "Final" : "Provisional");
  byId("certainty").classList.toggle("solid", final);
  setText(byId("coverage"), `${count(standings.length, "entrant")} · ${counted} of ${count(tournaments.length, "tournament")} scored`);
  offerToDrop(drop_worst, tournaments.length);
  byId("download").href = `${location.pathname}/standings.csv?drop_worst=${drop_worst}`;
  list.show({
    headings: ["Entrant", "Rank", "Total", ...tournaments.map((each) => tournamentHeading(each, labels.get(each.name)))],
    entrants: standings,
    row: (standing) => standingRow(standing, counted > 0),
    whenEmpty: "No entrants yet.",
  });
});

function offerToDrop(chosen, tournaments) {
  const numbers = new Set([...Array(tournaments).keys(), chosen]);
  const pairs = Array.from(numbers, (number) => [String(number), number ? count(number, "result") : "None"]);
  setOptions(byId("drop-worst"), pairs, String(chosen));
}

/** An unlisted tournament has no id, and so no link. */
function tournamentHeading({ id, name, phase }, label) {
  const title = nameElement(name, label);
  const linked = id ? html("a", { href: `${tournamentPath(id)}/board`, class: "link" }, title) : title;
  return html("div", {}, linked, html("small", {}, STAGES[phase] ?? "in play"));
}

function standingRow({ name, rank, score, scores, dropped }, isScored) {
  const results = scores.map((each, index) => {
    if (each === null) return "–";
    return dropped.includes(index) ? html("s", { title: "Dropped" }, percent(each), html("span", { class: "spoken" }, " dropped")) : percent(each);
  });
  const total = html("b", {}, isScored ? (score * 100).toFixed(1) : "–");
  return tableRow(name, [nameElement(name), isScored ? rank : "–", total, ...results]);
}

const refresh = createPoll("The series", { ask, draw });

byId("standings").append(list.element);
byId("drop-worst").onchange = () => {
  view.update({ drop_worst: byId("drop-worst").value });
  refresh();
};
refresh();
