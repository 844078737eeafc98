// The names of entrants and tournaments. A name is never cut off at its end, where like names differ: it wraps.

import { html } from "./dom.js";

/** A name, which may be long or run right to left. `label` is what `shortNames` gave for it, if room is short. */
export const nameElement = (name, label = name) => html("bdi", { class: "name", title: name }, label);

/**
 * Maps each name to a label that no other has, of at most `length` characters where that can be done by leaving
 * out words that it shares with other names: "Data Science Section B - Team 01" becomes "…B - Team 01".
 */
export function shortNames(names, length) {
  const uses = countEach(names.flatMap((name) => [...new Set(name.split(" "))]));
  const labels = names.map((name) => withoutSharedWords(name, uses, length));
  const holders = countEach(labels);
  return new Map(names.map((name, index) => [name, holders.get(labels[index]) > 1 ? name : labels[index]]));
}

function withoutSharedWords(name, uses, length) {
  const words = name.split(" ");
  const mostSharedFirst = [...words.keys()].sort((a, b) => uses.get(words[b]) - uses.get(words[a]));
  let label = name;
  for (const index of mostSharedFirst.slice(0, -1)) {
    if (label.length <= length || uses.get(words[index]) === 1) break;
    words[index] = "…";
    label = words.join(" ").replace(/ ?…( …)* ?/g, "…");
  }
  return label;
}

function countEach(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** A name without what a reader would overlook: case, accents and spacing. */
export const folded = (name) =>
  name.normalize("NFKD").replace(/[\p{Mn}\p{Cf}]/gu, "").toLowerCase().trim().replace(/\s+/g, " ");

/** Those of `items` whose `name` holds the text that was searched for. */
export function searchByName(items, search) {
  const wanted = folded(search);
  return wanted ? items.filter(({ name }) => folded(name).includes(wanted)) : items;
}

/** Orders names by code point, as the server and the command line do. */
export function compareNames(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
