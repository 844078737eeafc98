// Entrants against each other: all pairs where they fit, else one against the rest. The figures are the server's.

import { thisTournament } from "../address.js";
import { byId, html, setOptions, setText } from "../dom.js";
import { createLoader } from "../loader.js";
import { nameElement } from "../name.js";
import { remInPixels, whenChanged } from "../paint.js";
import { request } from "../request.js";
import { createTable, headingRow, tableRow } from "../table.js";

const CLEAR_BELOW = 0.05;
const NAMES_REM = 10;
const COLUMN_REM = 2.9;

/** Fills `box`. Returns a function that draws how `versus` stands against the entrants who are `shown`. */
export function createHeadToHead(box) {
  const table = createTable("Head to head", { id: "pairs", class: "matrix" });
  let answer = null;
  let inView;
  const loader = createLoader(table.element, {
    ask: (path) => request(`${thisTournament()}/${path}`),
    draw(latest) {
      answer = latest;
      drawTable();
    },
  });
  // `drops` is another list whenever the server has sent new standings.
  const load = whenChanged((path, _drops) => loader.load(path));
  byId("pairs-key").before(loader.element);

  function drawTable() {
    const [headings, rows] = answer.entrant ? againstEach(answer, inView) : allPairs(answer, inView);
    table.show([headingRow(headings)], rows, "No other entrant to show.");
  }

  return function draw({ standings, drops }, shown, { labels, versus }) {
    const allFit = NAMES_REM + standings.length * COLUMN_REM <= box.clientWidth / remInPixels();
    const key = allFit ? "Row less column" : `${versus} less each of the others`;
    setText(byId("pairs-key"), `${key}, in points. ▲ clearly better, ▼ clearly worse.`);
    setOptions(byId("versus"), standings.map(({ name }) => [name, labels.get(name)]), versus);
    byId("versus").closest("label").hidden = allFit;
    inView = { shown, labels };
    if (answer) drawTable();
    load(allFit ? "head-to-head" : `one-against-all?${new URLSearchParams({ entrant: versus })}`, drops);
  };
}

function allPairs({ names, differences, wins, p_values }, { labels }) {
  // A number would be taken for a rank.
  const letter = (index) => String.fromCharCode(65 + index);
  const headings = names.map((name, index) => html("th", { scope: "col", title: name }, letter(index)));
  const rows = names.map((entrant, row) => {
    const losses = wins.map((others) => others[row]);
    const one = { entrant, names, differences: differences[row], wins: wins[row], losses, p_values: p_values[row] };
    const heading = html("div", {}, html("span", { class: "muted" }, letter(row)), nameElement(entrant, labels.get(entrant)));
    return tableRow(entrant, [heading, ...names.map((_, column) => (row === column ? "" : difference(one, column)))]);
  });
  return [[html("td", {}), ...headings], rows];
}

function againstEach(one, { shown, labels }) {
  const places = new Map(one.names.map((name, index) => [name, index]));
  const others = shown.filter(({ name }) => places.has(name) && name !== one.entrant);
  const rows = others.map(({ name }) => {
    const place = places.get(name);
    return tableRow(name, [nameElement(name, labels.get(name)), difference(one, place), one.wins[place], one.losses[place]]);
  });
  return [["Against", "Points", "Drops won", "Drops lost"], rows];
}

function difference({ entrant, names, differences, wins, losses, p_values }, other) {
  const [points, p] = [differences[other] * 100, p_values[other]];
  const [style, sign] = p >= CLEAR_BELOW ? ["shade-0", ""] : points > 0 ? ["shade-4", "▲"] : ["behind", "▼"];
  const drops = `won ${wins[other]} and lost ${losses[other]} drops`;
  const title = `${entrant} against ${names[other]}: ${signed(points, 1)} points, ${drops}, p = ${p.toPrecision(2)}`;
  return html("td", { class: style, title }, `${sign}${signed(points, points && Math.abs(points) < 1 ? 1 : 0)}`);
}

const signed = (points, decimals) =>
  points.toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: decimals, maximumFractionDigits: decimals }).replace("-", "−");
