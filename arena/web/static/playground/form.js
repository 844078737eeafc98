// The form for an operation, generated from the server's JSON Schema.

import { byId, html, setOptions, setText } from "../dom.js";
import { createField } from "./fields.js";

// The page has its own controls for these, and for all but the first two they use no step.
const WITHOUT_A_FORM = ["undo", "submit", "view", "select_table", "help"];
// The page fills these in.
const NOT_ASKED = ["op", "table", "step", "metadata"];

export function createForm({ discriminator, $defs }) {
  const operations = new Map(
    Object.entries(discriminator.mapping)
      .filter(([op]) => !WITHOUT_A_FORM.includes(op))
      .map(([op, reference]) => [op, $defs[reference.split("/").at(-1)]]),
  );
  const select = setOptions(byId("op"), Array.from(operations.keys(), (op) => [op, op]));
  let fields = new Map();
  let columns = [];

  function draw() {
    const { description = "", properties, required } = operations.get(select.value);
    const column = fields.get("column")?.read();
    const asked = Object.entries(properties).filter(([name]) => !NOT_ASKED.includes(name));
    fields = new Map(
      asked.map(([name, schema]) => [name, createField(name, schema, { required: required.includes(name), columns })]),
    );
    fields.get("column")?.write(column);
    setText(byId("op-description"), description.replaceAll("`", ""));
    byId("fields").replaceChildren(
      ...asked.map(([name, schema]) => labelled(name, schema, required.includes(name), fields.get(name))),
    );
  }

  function choose(op) {
    if (select.value === op) return;
    select.value = op;
    draw();
  }

  select.onchange = draw;
  return {
    read: () => ({ op: select.value, ...Object.fromEntries(Array.from(fields, ([name, { read }]) => [name, read()])) }),
    clear: draw,
    useColumns(names) {
      if (JSON.stringify(names) === JSON.stringify(columns)) return;
      columns = names;
      draw();
    },
    pickColumn(column) {
      if (!fields.has("column")) choose("describe");
      fields.get("column").write(column);
    },
    /** Turns to an operation, and adds an item to one of its lists. */
    append(op, name, item) {
      choose(op);
      const { read, write, element } = fields.get(name);
      const others = (read() ?? []).filter((each) => JSON.stringify(each) !== JSON.stringify(item));
      write([...others, item]);
      ([...element.querySelectorAll("input")].at(-1) ?? element).focus();
    },
  };
}

function labelled(name, { description }, required, { element }) {
  const label = html("span", {}, name, required ? "" : html("small", { class: "muted" }, " optional"));
  const hint = description && !description.includes("[[") ? html("small", { class: "muted" }, description) : "";
  return html("div", { class: "field" }, label, element, hint);
}
