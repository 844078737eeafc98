// The programs that entrants have handed in, and how their runs stand.

import { button, byId, html, setText } from "../../dom.js";
import { figures } from "../../figures.js";
import { moment, whole } from "../../format.js";
import { createLoader } from "../../loader.js";
import { createNameList } from "../../name-list.js";
import { nameElement } from "../../name.js";
import { whenChanged } from "../../paint.js";
import { tableRow } from "../../table.js";
import { showNotes } from "../form.js";
import { get } from "../session.js";

const STATUSES = { queued: "Queued", running: "Running", done: "Done", failed: "Failed", not_run: "Not run" };
const HASH_SHOWN = 12;

/** Returns a function that draws the answer of `GET runs`. */
export function createRuns(page) {
  const list = createNameList("Programs", "runs-");
  const details = createLoader(byId("run-list"), {
    ask: (entrant) => get(`${page.path}/runs?${new URLSearchParams({ entrant })}`),
    draw: ({ runs }) => byId("run-list").replaceChildren(...runs.map(runItem)),
  });

  function openDetails(name) {
    byId("runs-name").replaceChildren(nameElement(name));
    byId("run-list").replaceChildren();
    byId("run-details").showModal();
    details.load(name);
  }

  const draw = whenChanged((json) => {
    const { round, counts, warnings, programs, runs } = JSON.parse(json);
    const byName = Map.groupBy(runs, ({ name }) => name);
    const totals = Object.entries(STATUSES).map(([status, title]) => [title, whole(counts[status])]);
    setText(byId("queue-title"), round ? `Runs of round ${round}` : "Programs");
    showNotes(byId("queue-warnings"), warnings);
    byId("queue-counts").replaceChildren(...figures(Object.fromEntries(totals)));
    byId("queue-counts").hidden = !round;
    list.show({
      headings: ["Entrant", "Latest program", "Runs"],
      entrants: programs,
      row: ({ name, program }) => tableRow(name, [nameElement(name), programCell(program), runsCell(name, byName.get(name), openDetails)]),
      whenEmpty: "No entrants yet.",
    });
  });

  byId("queue").append(list.element);
  return (queue) => draw(JSON.stringify(queue));
}

function programCell(program) {
  if (!program) return "None";
  return html("div", {}, html("code", {}, program.hash.slice(0, HASH_SHOWN)), html("small", {}, moment(program.at)));
}

function runsCell(name, runs, onOpen) {
  if (!runs) return "–";
  const byStatus = Map.groupBy(runs, ({ status }) => status);
  const words = Array.from(byStatus, ([status, some]) => `${some.length} ${STATUSES[status].toLowerCase()}`).join(", ");
  return button(words, () => onOpen(name), { "aria-label": `${words}: the runs of ${name}` });
}

function runItem({ drop, status, record, runner, cause, output }) {
  const facts = [record && `${record.seconds.toFixed(1)} s`, record && `${whole(Math.round(record.memory_mib))} MiB`, runner && `on ${runner}`];
  const item = html("li", {}, html("b", {}, `Drop ${drop}: ${STATUSES[status]} `), html("span", { class: "muted" }, facts.filter(Boolean).join(" · ")));
  if (cause) item.append(html("div", {}, cause));
  if (output) item.append(html("pre", {}, output));
  return item;
}
