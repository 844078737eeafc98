// The list of entrants, with who is playing, stuck or absent in the round in play.

import { button, byId, html, setOptions } from "../../dom.js";
import { moment, whole } from "../../format.js";
import { createNameList } from "../../name-list.js";
import { nameElement } from "../../name.js";
import { tableRow } from "../../table.js";
import { createEntrantDialog } from "./entrant.js";

const ACTIVITIES = {
  stuck: "Stuck",
  absent: "Absent",
  playing: "Playing",
  finished: "Finished",
  waiting: "Waiting",
  disqualified: "Disqualified",
};

export function createAttendance(page) {
  const { view } = page;
  const list = createNameList("Entrants");
  const manage = createEntrantDialog(page, refocus);
  const rows = new Map();
  let latest;

  function draw(attendance) {
    latest = attendance;
    const { activity } = view.state;
    const all = attendance.entrants;
    const doing = (wanted) => all.filter((each) => each.activity === wanted);
    const counted = Object.entries(ACTIVITIES).map(([each, title]) => [each, `${title} (${whole(doing(each).length)})`]);
    setOptions(byId("activity"), [["", `Everyone (${whole(all.length)})`], ...counted], activity);
    byId("activity-filter").hidden = !all.length || !attendance.round;
    const isFiltered = !byId("activity-filter").hidden && activity in ACTIVITIES;
    list.show({
      headings: ["Entrant", attendance.round ? `In round ${attendance.round}` : "Status", "Actions"],
      entrants: isFiltered ? doing(activity) : all,
      row: keptRow,
      whenEmpty: isFiltered ? `Nobody is ${activity}.` : "No entrants yet.",
    });
  }

  /** The button that opened the dialog may have been drawn anew. */
  function refocus(name) {
    if (document.activeElement.closest("#console")) return;
    rows.get(name)?.element.querySelector("button").focus();
  }

  /** A row that has not changed stays in the page, so that an update cannot swallow a click on it. */
  function keptRow(entrant) {
    const note = noteOn(entrant, latest.round, page.tournament);
    const content = JSON.stringify([entrant.activity, entrant.columns, note]);
    if (rows.get(entrant.name)?.content !== content) rows.set(entrant.name, { content, element: entrantRow(entrant, note, manage) });
    return rows.get(entrant.name).element;
  }

  byId("attendance").append(list.element);
  byId("idle").value = view.state.idle;
  byId("idle").onchange = () => {
    if (byId("idle").reportValidity()) view.update({ idle: byId("idle").valueAsNumber });
    page.refresh();
  };
  byId("activity").onchange = () => {
    view.update({ activity: byId("activity").value });
    draw(latest);
  };
  return draw;
}

function entrantRow(entrant, note, manage) {
  const { name, activity, columns } = entrant;
  const roster = Object.entries(columns).filter(([, cell]) => cell).map(([heading, cell]) => `${heading}: ${cell}`);
  return tableRow(name, [
    html("div", {}, nameElement(name), html("small", {}, roster.join(" · "))),
    html("div", {}, html("span", { class: `activity ${activity}` }, ACTIVITIES[activity]), html("small", {}, note)),
    button("Manage", () => manage(entrant), { "aria-label": `Manage ${name}` }),
  ]);
}

function noteOn({ activity, reason, drops_begun, drops_finished, last_seen }, round, tournament) {
  if (activity === "disqualified") return reason ?? "";
  if (!drops_begun) return "";
  const done = `${drops_finished} of ${tournament.rounds[round - 1].drops} done`;
  if (activity !== "stuck" || last_seen === null) return done;
  return `${done}, last step ${moment(last_seen)}`;
}
