// A form control for a JSON Schema. It knows no operation: only the names `column`, `columns` and `by`.
// A field is { element, read, write }, and `read` gives undefined for one that was left empty.

import { html, setOptions } from "../dom.js";
import { parseJson } from "../json.js";
import { looksTyped } from "../sheet.js";

const NAMES_COLUMNS = /(^|_)columns?$|^by$/;
const SCALARS = ["string", "integer", "number", "boolean"];
const CELL_HINT = 'text, 30, "30", true, null';

export function createField(name, schema, { required, columns }) {
  const kinds = (schema.anyOf ?? [schema]).filter(({ type }) => type !== "null");
  const list = kinds.find(({ type }) => type === "array");
  const choices = NAMES_COLUMNS.test(name) ? columns : kinds.length === 1 && choicesOf(kinds[0]);
  if (choices) return list ? someOf(name, choices) : oneOf(name, choices, required, schema.default);
  if (list?.items?.prefixItems) return tuples(list.items.prefixItems, partNames(schema, list), columns);
  if (list && SCALARS.includes(list.items?.type)) return listOf(name, list.items.type);
  if (!kinds.every(({ type }) => SCALARS.includes(type))) return anyJson(name, required);
  const onlyText = kinds.every(({ type }) => type === "string");
  const onlyNumbers = kinds.every(({ type }) => type === "integer" || type === "number");
  if (onlyText) return typedIn(name, { required }, (text) => text, String);
  if (onlyNumbers) return typedIn(name, { required, inputmode: "decimal" }, readCell, writeCell);
  return typedIn(name, { required, placeholder: CELL_HINT }, readCell, writeCell);
}

const choicesOf = (kind) => kind.enum ?? (kind.type === "boolean" && [true, false]);

/** A tuple's parts have no names in a schema, but its description lists them: "[[old, new], ...]". */
function partNames({ description = "" }, { items }) {
  const listed = description.match(/\[\[(.*?)\]/)?.[1].split(", ") ?? [];
  return items.prefixItems.map((_, index) => listed[index] ?? `part ${index + 1}`);
}

/** What reads as a JSON number, string, boolean or null is that; anything else is text as it was typed. */
function readCell(text) {
  try {
    return looksTyped(text) || text.startsWith('"') ? parseJson(text) : text;
  } catch {
    return text;
  }
}

const writeCell = (cell) =>
  typeof cell === "string" && !looksTyped(cell) && !/^["\s]|\s$|\p{Cc}/u.test(cell) ? cell : JSON.stringify(cell);

function typedIn(name, { required, ...attributes }, parse, format) {
  const element = html("input", { "aria-label": name, autocomplete: "off", spellcheck: false, ...attributes });
  element.required = required;
  return {
    element,
    read: () => (element.value === "" ? undefined : parse(element.value)),
    write: (value) => (element.value = format(value)),
  };
}

function oneOf(name, choices, required, usual) {
  const blank = required ? [] : [["", usual == null ? "–" : `default (${usual})`]];
  const pairs = choices.map((choice) => [JSON.stringify(choice), String(choice)]);
  const element = setOptions(html("select", { "aria-label": name }), [...blank, ...pairs]);
  return {
    element,
    read: () => (element.value === "" ? undefined : JSON.parse(element.value)),
    write: (value) => choices.includes(value) && (element.value = JSON.stringify(value)),
  };
}

function someOf(name, choices) {
  const boxes = choices.map((value) => html("input", { type: "checkbox", value }));
  const labels = boxes.map((box) => html("label", {}, box, box.value));
  return {
    element: html("div", { class: "choices", role: "group", "aria-label": name }, ...labels),
    read: () => unlessEmpty(boxes.filter(({ checked }) => checked).map(({ value }) => value)),
    write: (values) => boxes.forEach((box) => (box.checked = values.includes(box.value))),
  };
}

function listOf(name, type) {
  const parse = (text) => text.split(",").map((item) => item.trim()).filter(Boolean).map(type === "string" ? String : readCell);
  return typedIn(name, { required: false, placeholder: "separated by commas" }, parse, (items) => items.join(", "));
}

function tuples(parts, names, columns) {
  const lines = new Set();
  const more = html("button", { type: "button" }, "+ Add");
  const element = html("div", { class: "tuples" }, more);

  function add(values = []) {
    const fields = parts.map((part, index) => createField(names[index], part, { required: true, columns }));
    fields.forEach((field, index) => field.element.setAttribute("placeholder", names[index]));
    values.forEach((value, index) => fields[index].write(value));
    const remove = html("button", { type: "button", "aria-label": "Remove" }, "×");
    const line = { fields, element: html("div", {}, ...fields.map((field) => field.element), remove) };
    remove.onclick = () => drop(line);
    lines.add(line);
    more.before(line.element);
  }

  function drop(line) {
    lines.delete(line);
    line.element.remove();
  }

  more.onclick = () => add();
  add();
  return {
    element,
    read: () => {
      const filled = [...lines].map(({ fields }) => fields.map((field) => field.read()));
      return unlessEmpty(filled.filter((values) => !values.includes(undefined)));
    },
    write: (rows) => {
      lines.forEach(drop);
      rows.forEach((values) => add(values));
    },
  };
}

/** For a shape that has no control of its own. Text that is no JSON is sent as it is, and the server says why not. */
function anyJson(name, required) {
  const parse = (text) => {
    try {
      return parseJson(text);
    } catch {
      return text;
    }
  };
  return typedIn(name, { required, placeholder: "JSON" }, parse, (value) => JSON.stringify(value));
}

const unlessEmpty = (items) => (items.length ? items : undefined);
