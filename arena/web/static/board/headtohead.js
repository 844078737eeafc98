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
  let matrix = null;
  let redraw;
  const loader = createLoader(table.element, {
    ask: () => request(`${thisTournament()}/head-to-head`),
    draw(answer) {
      matrix = answer;
      redraw();
    },
  });
  const load = whenChanged(loader.load);
  byId("pairs-key").before(loader.element);

  return function draw({ standings, drops }, shown, { labels, versus }) {
    const allFit = NAMES_REM + standings.length * COLUMN_REM <= box.clientWidth / remInPixels();
    const key = allFit ? "Row less column" : `${versus} less each of the others`;
    setText(byId("pairs-key"), `${key}, in points. ▲ clearly better, ▼ clearly worse.`);
    setOptions(byId("versus"), standings.map(({ name }) => [name, labels.get(name)]), versus);
    byId("versus").closest("label").hidden = allFit;
    redraw = () => {
      const [headings, rows] = allFit ? allPairs(matrix, labels) : againstEach(matrix, versus, shown, labels);
      table.show([headingRow(headings)], rows, "No other entrant to show.");
    };
    if (matrix) redraw();
    load(drops);
  };
}

function allPairs(matrix, labels) {
  const { names } = matrix;
  // A number would be taken for a rank.
  const letter = (index) => String.fromCharCode(65 + index);
  const headings = names.map((name, index) => html("th", { scope: "col", title: name }, letter(index)));
  const rows = names.map((name, row) => {
    const heading = html("div", {}, html("span", { class: "muted" }, letter(row)), nameElement(name, labels.get(name)));
    return tableRow(name, [heading, ...names.map((_, column) => (row === column ? "" : difference(matrix, row, column)))]);
  });
  return [[html("td", {}), ...headings], rows];
}

function againstEach(matrix, versus, shown, labels) {
  const places = new Map(matrix.names.map((name, index) => [name, index]));
  const row = places.get(versus);
  const others = shown.filter(({ name }) => places.has(versus) && places.has(name) && name !== versus);
  const rows = others.map(({ name }) => {
    const column = places.get(name);
    const figures = [difference(matrix, row, column), matrix.wins[row][column], matrix.wins[column][row]];
    return tableRow(name, [nameElement(name, labels.get(name)), ...figures]);
  });
  return [["Against", "Points", "Drops won", "Drops lost"], rows];
}

function difference({ names, differences, wins, p_values }, row, column) {
  const [points, p] = [differences[row][column] * 100, p_values[row][column]];
  const [style, sign] = p >= CLEAR_BELOW ? ["shade-0", ""] : points > 0 ? ["shade-4", "▲"] : ["behind", "▼"];
  const drops = `won ${wins[row][column]} and lost ${wins[column][row]} drops`;
  const title = `${names[row]} against ${names[column]}: ${signed(points, 1)} points, ${drops}, p = ${p.toPrecision(2)}`;
  return html("td", { class: style, title }, `${sign}${signed(points, points && Math.abs(points) < 1 ? 1 : 0)}`);
}

const signed = (points, decimals) =>
  points.toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: decimals, maximumFractionDigits: decimals }).replace("-", "−");
