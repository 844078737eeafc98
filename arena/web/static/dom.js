// Elements are built here, and a string child is always a text node: users' text cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

/** A user's words, which may be long or run right to left. */
export const userText = (text) => html("bdi", { class: "user-text", title: text }, text);

/** Leaves equal text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Fills a `select` from [value, label] pairs. It keeps its choice, if that is still among them. */
export function setOptions(select, pairs, chosen = select.value) {
  select.replaceChildren(...pairs.map(([value, label]) => html("option", { value }, label)));
  if (pairs.some(([value]) => value === chosen)) select.value = chosen;
  return select;
}
