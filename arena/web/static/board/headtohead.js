// Each entrant against each other. The figures and the test are the server's.

import { thisTournament } from "../address.js";
import { byId, html, userText } from "../dom.js";
import { newestOnly, request } from "../json.js";

const CLEAR_BELOW = 0.05;
const MOST_ENTRANTS = 60;
const RETRY_MS = 5_000;

const fetchMatrix = newestOnly(() => request(`${thisTournament()}/head-to-head`));
let retry;

export async function drawHeadToHead() {
  clearTimeout(retry);
  try {
    byId("pairs").replaceChildren(matrixTable(await fetchMatrix()));
  } catch (error) {
    byId("pairs").replaceChildren(html("p", { class: "empty" }, error.message));
    if (error.code === "UNAVAILABLE") retry = setTimeout(drawHeadToHead, RETRY_MS);
  }
}

function matrixTable(matrix) {
  const names = matrix.names.slice(0, MOST_ENTRANTS);
  const head = names.map((name, index) => html("th", { scope: "col", title: name }, letters(index)));
  const rows = names.map((name, row) => {
    const heading = html("th", { scope: "row" }, html("div", {}, html("span", { class: "muted" }, letters(row)), userText(name)));
    return html("tr", {}, heading, ...names.map((_, column) => cell(matrix, row, column)));
  });
  const caption = names.length < matrix.names.length ? html("caption", { class: "muted" }, `The first ${names.length} entrants`) : "";
  return html("table", {}, caption, html("thead", {}, html("tr", {}, html("td", {}), ...head)), html("tbody", {}, ...rows));
}

/** A to Z, then AA: a number would be taken for a rank. */
const letters = (index) => (index < 26 ? "" : letters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

function cell({ names, differences, wins, p_values }, row, column) {
  if (row === column) return html("td", {});
  const [points, p] = [differences[row][column] * 100, p_values[row][column]];
  const [style, sign] = p >= CLEAR_BELOW ? ["shade-0", ""] : points > 0 ? ["shade-4", "▲"] : ["behind", "▼"];
  const signed = (decimals) => `${points > 0 ? "+" : points < 0 ? "−" : ""}${Math.abs(points).toFixed(decimals)}`;
  const drops = `won ${wins[row][column]} and lost ${wins[column][row]} drops`;
  const title = `${names[row]} against ${names[column]}: ${signed(1)} points, ${drops}, p = ${p.toPrecision(2)}`;
  return html("td", { class: style, title }, `${sign}${signed(points && Math.abs(points) < 1 ? 1 : 0)}`);
}
