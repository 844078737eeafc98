// A form control for a JSON Schema. It knows no operation: only the names `column`, `columns` and `by`.
// A field is { element, read, save, restore }. `read` gives its value, or undefined if it was left empty.
// `save` gives what stands in its controls, however unfinished, and `restore` puts that back.

import { button, html, setOptions } from "../dom.js";
import { parseJson } from "../json.js";
import { readCell } from "./typing.js";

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
  if (isCode(schema)) return typedIn(name, { required, rows: 6, autocapitalize: "off" }, String, "textarea");
  if (onlyText) return typedIn(name, { required }, String);
  if (onlyNumbers) return typedIn(name, { required, inputmode: "decimal" }, readCell);
  return typedIn(name, { required, placeholder: CELL_HINT }, readCell);
}

/** Text of many lines, such as a query. */
export const isCode = (schema) => "contentMediaType" in schema;

const choicesOf = (kind) => kind.enum ?? (kind.type === "boolean" && [true, false]);

/** A tuple's parts have no names in a schema, but its description lists them: "[[old, new], ...]". */
function partNames({ description = "" }, { items }) {
  const listed = description.match(/\[\[(.*?)\]/)?.[1].split(", ") ?? [];
  return items.prefixItems.map((_, index) => listed[index] ?? `part ${index + 1}`);
}

function typedIn(name, { required, ...attributes }, parse, tag = "input") {
  const element = html(tag, { "aria-label": name, autocomplete: "off", spellcheck: false, ...attributes });
  element.required = required;
  return {
    element,
    read: () => (element.value === "" ? undefined : parse(element.value)),
    save: () => element.value,
    restore: (saved) => (element.value = saved),
  };
}

function oneOf(name, choices, required, usual) {
  const blank = required ? [] : [["", usual == null ? "–" : `default (${usual})`]];
  const pairs = choices.map((choice) => [JSON.stringify(choice), String(choice)]);
  const element = setOptions(html("select", { "aria-label": name }), [...blank, ...pairs]);
  return {
    element,
    read: () => (element.value === "" ? undefined : JSON.parse(element.value)),
    save: () => element.value,
    restore: (saved) => pairs.some(([value]) => value === saved) && (element.value = saved),
  };
}

function someOf(name, choices) {
  const boxes = choices.map((value) => html("input", { type: "checkbox", value }));
  const labels = boxes.map((box) => html("label", {}, box, box.value));
  const ticked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  return {
    element: html("div", { class: "choices", role: "group", "aria-label": name }, ...labels),
    read: () => unlessEmpty(ticked()),
    save: ticked,
    restore: (values) => boxes.forEach((box) => (box.checked = values.includes(box.value))),
  };
}

function listOf(name, type) {
  const parse = (text) => text.split(",").map((item) => item.trim()).filter(Boolean).map(type === "string" ? String : readCell);
  return typedIn(name, { required: false, placeholder: "separated by commas" }, parse);
}

function tuples(parts, names, columns) {
  const lines = new Set();
  const more = button("+ Add", () => add()[0].element.focus());
  const element = html("div", { class: "tuples" }, more);

  function add(values = []) {
    const fields = parts.map((part, index) => createField(names[index], part, { required: true, columns }));
    fields.forEach((field, index) => field.element.setAttribute("placeholder", names[index]));
    values.forEach((value, index) => fields[index].restore(value));
    const remove = button("×", () => removeByHand(line), { "aria-label": "Remove" });
    const line = { fields, element: html("div", {}, ...fields.map((field) => field.element), remove) };
    lines.add(line);
    more.before(line.element);
    return fields;
  }

  function removeByHand(line) {
    drop(line);
    more.focus();
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function drop(line) {
    lines.delete(line);
    line.element.remove();
  }

  add();
  return {
    element,
    read: () => {
      const filled = [...lines].map(({ fields }) => fields.map((field) => field.read()));
      return unlessEmpty(filled.filter((values) => !values.includes(undefined)));
    },
    save: () => [...lines].map(({ fields }) => fields.map((field) => field.save())),
    restore: (rows) => {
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
  return typedIn(name, { required, placeholder: "JSON" }, parse);
}

const unlessEmpty = (items) => (items.length ? items : undefined);
