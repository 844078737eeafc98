// The standings, and the files that a host takes away.

import { seriesPath } from "../../address.js";
import { byId, onPress, setText } from "../../dom.js";
import { count, percent } from "../../format.js";
import { createLoader } from "../../loader.js";
import { createNameList } from "../../name-list.js";
import { nameElement } from "../../name.js";
import { whenChanged } from "../../paint.js";
import { hasEnded } from "../../rounds.js";
import { tableRow } from "../../table.js";
import { onSubmit } from "../form.js";
import { download, get } from "../session.js";

export function createResults(page) {
  const { path, view } = page;
  const list = createNameList("Standings", "marks-");
  const whose = () => (view.state.unrevealed ? "view=host" : "view=public");

  function drawStandings({ standings, drops, final }) {
    setText(byId("certainty"), final ? "Final" : "Provisional");
    byId("certainty").classList.toggle("solid", final);
    list.show({
      headings: ["Entrant", "Rank", `Score over ${count(drops.length, "drop")}`, "Drops played"],
      entrants: drops.length ? standings : [],
      row: ({ name, rank, score, played }) => tableRow(name, [nameElement(name), rank, `${percent(score)}%`, played]),
      whenEmpty: standings.length ? "No round that counts has its scores out yet." : "No entrants yet.",
    });
  }

  function save(_, file) {
    const { id, series } = page.tournament;
    if (file === "series") return download(`${seriesPath(series)}/standings.csv`, `${series}-marks.csv`);
    if (file.startsWith("marks.")) return download(`${path}/${file.replace("marks", "standings")}?${whose()}`, `${id}-${file}`);
    return download(`${path}/${file.replace(/\.json$/, "")}`, `${id}-${file}`);
  }

  byId("marks").append(list.element);
  const { load } = createLoader(list.element, { ask: () => get(`${path}/standings?${whose()}`), draw: drawStandings });
  // The true standings grade every unfinished episode, so they are asked for only when something has changed.
  const loadWhenChanged = whenChanged(load);

  onSubmit(byId("marks-files"), save);
  onSubmit(byId("record-files"), save);
  onPress(byId("reload-marks"), load);
  byId("unrevealed").checked = view.state.unrevealed;
  byId("unrevealed").onchange = () => {
    view.update({ unrevealed: byId("unrevealed").checked });
    load();
  };

  return function draw(tournament, names) {
    byId("series-marks").hidden = !tournament.series;
    byId("record-files").hidden = !hasEnded(tournament);
    loadWhenChanged(JSON.stringify([tournament, names]));
  };
}
