// The form for an operation, generated from the server's JSON Schema. What is typed in it is kept until it is applied.

import { byId, html, setOptions, setText } from "../dom.js";
import { keptInTab } from "../storage.js";
import { createField, isCode } from "./fields.js";

// The page has its own controls for these, and for all but the first two they use no step.
const WITHOUT_A_FORM = ["undo", "submit", "view", "select_table", "help"];
// The page fills these in.
const NOT_ASKED = ["op", "table", "step", "metadata"];
const LONGEST_OPEN_HINT = 200;

// A draft is { op, fields, isUnapplied }. There is one for each operation on each table.
const drafts = keptInTab("playground-drafts", {});
const chosenOp = keptInTab("playground-op", null);

export function createForm({ discriminator, $defs }) {
  const operations = new Map(
    Object.entries(discriminator.mapping)
      .filter(([op]) => !WITHOUT_A_FORM.includes(op))
      .map(([op, reference]) => [op, $defs[reference.split("/").at(-1)]]),
  );
  const select = setOptions(byId("op"), Array.from(operations.keys(), (op) => [op, op]), chosenOp.read());
  let fields = new Map();
  let table = null;

  /** A query may be about any table, so it stays when the reader looks at another. */
  const isAboutOneTable = () => !Object.values(operations.get(select.value).properties).some(isCode);
  const draftKey = () => (isAboutOneTable() ? `${select.value} ${table.name}` : select.value);

  function draw() {
    const { description = "", properties, required } = operations.get(select.value);
    const columns = table.columns.map(({ name }) => name);
    const column = fields.get("column")?.save();
    const asked = Object.entries(properties).filter(([name]) => !NOT_ASKED.includes(name));
    fields = new Map(
      asked.map(([name, schema]) => [name, createField(name, schema, { required: required.includes(name), columns })]),
    );
    const draft = drafts.read()[draftKey()];
    for (const [name, saved] of Object.entries(draft?.fields ?? {})) fields.get(name)?.restore(saved);
    if (!draft?.isUnapplied) fields.get("column")?.restore(column);
    chosenOp.write(select.value);
    setText(byId("op-description"), description.replaceAll("`", ""));
    byId("fields").replaceChildren(
      ...asked.map(([name, schema]) => labelled(name, schema, required.includes(name), fields.get(name))),
    );
  }

  function saveDraft() {
    const saved = Object.fromEntries(Array.from(fields, ([name, field]) => [name, field.save()]));
    const isUnapplied = [...byId("fields").querySelectorAll("textarea, input:not([type=checkbox])")].some(({ value }) => value);
    drafts.write({ ...drafts.read(), [draftKey()]: { op: select.value, fields: saved, isUnapplied } });
  }

  /** Returns the `action`, and `onApplied` to call once the server has accepted it. */
  function read() {
    const action = { op: select.value, ...(isAboutOneTable() && { table: table.name }) };
    for (const [name, field] of fields) action[name] = field.read();
    const key = draftKey();
    const sent = JSON.stringify(drafts.read()[key]);

    function onApplied() {
      const { [key]: draft, ...others } = drafts.read();
      if (!draft || JSON.stringify(draft) !== sent) return;
      // A list of values is used up, where a column or a query is often wanted again.
      const isUsedUp = Object.values(action).some(Array.isArray);
      drafts.write(isUsedUp ? others : { ...others, [key]: { ...draft, isUnapplied: false } });
      if (isUsedUp && key === draftKey()) draw();
    }
    return { action, onApplied };
  }

  select.onchange = draw;
  byId("fields").oninput = saveDraft;
  return {
    read,
    unapplied: () => [...new Set(Object.values(drafts.read()).filter(({ isUnapplied }) => isUnapplied).map(({ op }) => op))],
    clear() {
      drafts.write({});
      table = null;
    },
    useTable(summary) {
      if (summary.name === table?.name) return;
      table = summary;
      draw();
    },
    pickColumn(column) {
      if (!fields.has("column")) {
        select.value = "describe";
        draw();
      }
      fields.get("column").restore(JSON.stringify(column));
    },
  };
}

function labelled(name, { description }, required, { element }) {
  const label = html("span", {}, name, required ? "" : html("small", { class: "muted" }, " optional"));
  return html("div", { class: "field" }, label, element, hint(description));
}

function hint(description) {
  if (!description || description.includes("[[")) return "";
  const words = html("small", { class: "muted" }, description);
  return description.length > LONGEST_OPEN_HINT ? html("details", {}, html("summary", {}, "What works here"), words) : words;
}
