// Each entrant's drop scores, added up. The leaders have a colour, a marker and a name; the rest are grey.

import { byId, html, svg } from "../dom.js";
import { count } from "../format.js";
import { nameElement } from "../name.js";
import { remInPixels } from "../paint.js";

// Lengths are in sixteenths of a rem, so the chart grows with the text around it.
const UNITS_PER_REM = 16;
const HEIGHT = 170;
const MARGIN = { top: 12, bottom: 26, left: 32, right: 14 };
const ROUND_LABEL_WIDTH = 36;
const MARKERS = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  "M-4.5-4.5h9v9h-9z",
  "M0-6L6 4.5H-6z",
  "M0-6L6 0L0 6L-6 0z",
  "M0 6L6-4.5H-6z",
  "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
];

/** The leaders, and the entrant called `me`, are named in the legend by their `labels`. */
export function drawRace(standings, drops, labels, me, pixelsWide) {
  const runners = standings.map(({ name, scores }) => ({ name, totals: runningTotals(scores) }));
  const mine = runners.slice(MARKERS.length).find(({ name }) => name === me);
  const named = mine ? [...runners.slice(0, MARKERS.length - 1), mine] : runners.slice(0, MARKERS.length);
  byId("legend").replaceChildren(...named.map(({ name }, index) => legendItem(name, labels.get(name), index)));
  if (!pixelsWide) return;

  const width = (pixelsWide * UNITS_PER_REM) / remInPixels();
  const plot = createPlot(width, drops.length, Math.max(...runners.map(({ totals }) => totals.at(-1))));
  const roundEnds = endsOfRounds(drops, plot);
  const pack = runners.filter((runner) => !named.includes(runner));
  const description = `The race over ${count(drops.length, "drop")}; the table "Drop by drop" has its figures.`;
  byId("plot").replaceChildren(
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description },
      ...plot.ticks.map((total) => totalLine(total, plot)),
      ...roundEnds.map((end) => roundLine(end, plot)),
      svg("path", { class: "pack", d: pack.map(({ totals }) => line(totals, plot)).join("") }),
      ...named.map((runner, index) => trace(runner, index, roundEnds, plot)).reverse(),
    ),
  );
}

function runningTotals(scores) {
  let total = 0;
  return [0, ...scores.map((score) => (total += score))];
}

function createPlot(width, drops, highest) {
  const right = width - MARGIN.right;
  const top = Math.max(1, Math.ceil(highest));
  const magnitude = 10 ** Math.floor(Math.log10(top / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => top / size <= 5);
  return {
    right,
    ticks: Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step),
    x: (drop) => MARGIN.left + (drop / drops) * (right - MARGIN.left),
    y: (total) => HEIGHT - MARGIN.bottom - (total / top) * (HEIGHT - MARGIN.bottom - MARGIN.top),
  };
}

/** Where rounds end, counted in drops, leaving out those with no room for a label. */
function endsOfRounds(drops, plot) {
  const ends = new Map(drops.map(({ round }, index) => [round, index + 1]));
  const kept = [];
  for (const [round, drop] of [...ends].reverse()) {
    if (!kept.length || plot.x(kept.at(-1).drop) - plot.x(drop) >= ROUND_LABEL_WIDTH) kept.push({ round, drop });
  }
  return kept;
}

function totalLine(total, { x, y, right }) {
  return svg(
    "g",
    { class: "axis" },
    svg("path", { d: `M${x(0)} ${y(total)}H${right}` }),
    svg("text", { x: x(0) - 8, y: y(total) + 4, "text-anchor": "end" }, Number(total.toFixed(1))),
  );
}

function roundLine({ round, drop }, { x, y }) {
  return svg(
    "g",
    { class: "axis" },
    svg("path", { d: `M${x(drop)} ${MARGIN.top}V${y(0)}` }),
    svg("text", { x: x(drop), y: HEIGHT - 5, "text-anchor": "middle" }, `R${round}`),
  );
}

const line = (totals, { x, y }) => `M${totals.map((total, drop) => `${x(drop)},${y(total)}`).join(" ")}`;

const marker = (index, x, y) => svg("path", { class: "marker", d: MARKERS[index], transform: `translate(${x} ${y})` });

function trace({ name, totals }, index, roundEnds, plot) {
  return svg(
    "g",
    { class: `series-${index + 1}` },
    svg("title", {}, name),
    svg("path", { class: "trace", d: line(totals, plot) }),
    ...roundEnds.map(({ drop }) => marker(index, plot.x(drop), plot.y(totals[drop]))),
  );
}

function legendItem(name, label, index) {
  const sign = svg("svg", { class: `series-${index + 1}`, viewBox: "-7 -7 14 14", "aria-hidden": true }, marker(index, 0, 0));
  return html("li", {}, sign, nameElement(name, label));
}
