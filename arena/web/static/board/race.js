// Each entrant's drop scores, added up. The leaders have a colour, a marker and a name; the rest are grey.

import { byId, svg, userText } from "../dom.js";
import { count } from "../format.js";

// Lengths are in sixteenths of a rem, so the chart grows with the text around it.
const UNITS_PER_REM = 16;
const HEIGHT = 205;
const MARGIN = { top: 12, bottom: 26, left: 32 };
const LABEL_GAP = 19;
const ROUND_LABEL_WIDTH = 36;
const MARKERS = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  "M-4.5-4.5h9v9h-9z",
  "M0-6L6 4.5H-6z",
  "M0-6L6 0L0 6L-6 0z",
  "M0 6L6-4.5H-6z",
  "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
];

export function drawRace(standings, drops, pixelsWide) {
  if (!pixelsWide) return;
  const width = (pixelsWide * UNITS_PER_REM) / parseFloat(getComputedStyle(document.documentElement).fontSize);
  const runners = standings.map(({ name, scores }) => ({ name, totals: runningTotals(scores) }));
  const plot = createPlot(width, drops.length, Math.max(...runners.map(({ totals }) => totals.at(-1))));
  const leaders = runners.slice(0, MARKERS.length);
  const labelHeights = spreadOut(leaders.map(({ totals }) => plot.y(totals.at(-1))));
  const roundEnds = endsOfRounds(drops, plot);
  const description = `The race over ${count(drops.length, "drop")}; the table "Drop by drop" has its figures.`;
  byId("race").replaceChildren(
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description },
      ...plot.ticks.map((total) => totalLine(total, plot)),
      ...roundEnds.map((end) => roundLine(end, plot)),
      ...runners.slice(leaders.length).map(({ totals }) => line(totals, plot, "pack")),
      ...leaders.map((runner, index) => leader(runner, index, labelHeights[index], roundEnds, plot)).reverse(),
    ),
  );
}

function runningTotals(scores) {
  let total = 0;
  return [0, ...scores.map((score) => (total += score))];
}

function createPlot(width, drops, highest) {
  const right = width - Math.min(170, width * 0.38);
  const top = Math.max(1, Math.ceil(highest));
  const magnitude = 10 ** Math.floor(Math.log10(top / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => top / size <= 5);
  return {
    width,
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

/** Moves heights, given from the top down, apart until labels neither overlap nor leave the plot. */
function spreadOut(heights) {
  let above = -Infinity;
  return heights.map((height, index) => {
    const lowest = HEIGHT - MARGIN.bottom - (heights.length - 1 - index) * LABEL_GAP;
    return (above = Math.min(Math.max(height, above + LABEL_GAP), lowest));
  });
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

function line(totals, { x, y }, name) {
  return svg("polyline", { class: name, points: totals.map((total, drop) => `${x(drop)},${y(total)}`).join(" ") });
}

function leader({ name, totals }, index, labelHeight, roundEnds, plot) {
  const { x, y, right, width } = plot;
  const marker = (left, top) => svg("path", { class: "marker", d: MARKERS[index], transform: `translate(${left} ${top})` });
  return svg(
    "g",
    { class: `runner series-${index + 1}` },
    svg("title", {}, name),
    line(totals, plot, "trace"),
    ...roundEnds.map(({ drop }) => marker(x(drop), y(totals[drop]))),
    svg("path", { class: "pointer", d: `M${right} ${y(totals.at(-1))}L${right + 20} ${labelHeight}` }),
    marker(right + 20, labelHeight),
    label(name, right + 31, labelHeight - LABEL_GAP / 2, width - right - 31),
  );
}

/** HTML, because SVG text cannot end in an ellipsis. */
function label(name, x, y, width) {
  return svg("foreignObject", { x, y, width, height: LABEL_GAP }, userText(name));
}
