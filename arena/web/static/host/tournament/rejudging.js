// Voiding a drop, or correcting its truth. The host sees what it would change before it can be applied.

import { confirmLoss } from "../../confirm.js";
import { byId, onPress, setOptions } from "../../dom.js";
import { percent } from "../../format.js";
import { createNameList } from "../../name-list.js";
import { nameElement } from "../../name.js";
import { readCell } from "../../playground/typing.js";
import { dropsThatCount } from "../../rounds.js";
import { tableRow } from "../../table.js";
import { copyOf, onSubmit, readFields } from "../form.js";

export function createRejudging(page) {
  const form = byId("rejudge");
  const list = createNameList("Changes", "changes-");
  let previewed = null;

  function amendment({ place, kind, reason, table }) {
    const [round, drop] = place.split(".").map(Number);
    if (kind === "void_drop") return { kind, round, drop, reason };
    const cells = Array.from(byId("cells").children, readFields).filter((cell) => cell.row !== undefined);
    return { kind, round, drop, reason, table, cells: cells.map(({ row, column = "", value = "" }) => [row, column, readCell(value)]) };
  }

  async function preview(values) {
    const spec = amendment(values);
    const { before, after } = await page.act("amendments/preview", spec);
    if (JSON.stringify(spec) !== JSON.stringify(amendment(readFields(form)))) return;
    const earlier = new Map(before.standings.map((each) => [each.name, each]));
    const row = (now) => changeRow(earlier.get(now.name) ?? now, now);
    list.show({ headings: ["Entrant", "Rank", "Score"], entrants: after.standings, row, whenEmpty: "No entrants." });
    offerToApply(spec);
  }

  async function apply() {
    const spec = previewed;
    const question = `${spec.kind === "void_drop" ? "Void" : "Correct"} drop ${spec.drop} of round ${spec.round}?`;
    const consequence = "The standings change, and everyone sees the reason. It cannot be withdrawn.";
    if (!(await confirmLoss({ question, consequence, action: "Apply it" }))) return;
    await page.act("amendments", spec);
    clear();
    return "Applied.";
  }

  function offerToApply(spec) {
    previewed = spec;
    byId("changes").hidden = !spec;
  }

  function onEdit() {
    byId("correction").disabled = byId("correction").hidden = form.elements.kind.value === "void_drop";
    offerToApply(null);
  }

  function addCell() {
    return byId("cells").appendChild(copyOf(byId("cell")));
  }

  function clear() {
    form.reset();
    byId("cells").replaceChildren();
    addCell();
    onEdit();
  }

  byId("changes").prepend(list.element);
  onSubmit(form, preview);
  onSubmit(byId("apply"), apply);
  onPress(byId("add-cell"), () => addCell().querySelector("input").focus());
  form.oninput = onEdit;
  clear();

  return function draw(tournament) {
    const lastClosed = ["frozen", "over"].includes(tournament.phase) ? tournament.round : tournament.round - 1;
    const closed = dropsThatCount(tournament).filter(({ round }) => round <= lastClosed);
    const pairs = closed.map(({ round, drop }) => [`${round}.${drop}`, `Round ${round}, drop ${drop}`]);
    setOptions(form.elements.place, [["", "Choose one"], ...pairs]);
    form.hidden = !closed.length;
    byId("nothing-to-rejudge").hidden = closed.length > 0;
  };
}

function changeRow(before, after) {
  const change = (from, to) => (from === to ? from : `${from} → ${to}`);
  const scores = [before, after].map(({ score }) => `${percent(score)}%`);
  return tableRow(after.name, [nameElement(after.name), change(before.rank, after.rank), change(...scores)]);
}
