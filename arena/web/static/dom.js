// Elements are built here, and a string child is always a text node: users' text cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows `text` in the bar at the top of the page, which stays in view. Empty text removes the bar. */
export const notify = (text) => setText(byId("notice"), text);

/** Fills a `select` from [value, label] pairs. It keeps its choice, if that is still among them. */
export function setOptions(select, pairs, chosen = select.value) {
  const offered = Array.from(select.options, ({ value, textContent }) => [value, textContent]);
  // Replacing the options would close a list that the reader has open.
  if (JSON.stringify(offered) !== JSON.stringify(pairs)) {
    select.replaceChildren(...pairs.map(([value, label]) => html("option", { value }, label)));
  }
  if (pairs.some(([value]) => value === chosen)) select.value = chosen;
  return select;
}

export function button(content, action, attributes = {}) {
  return onPress(html("button", { type: "button", ...attributes }, content), action);
}

/** Calls `action` at each press of a button, unless `setEnabled` has turned it off. Returns the button. */
export function onPress(element, action) {
  element.onclick = () => element.ariaDisabled !== "true" && action();
  return element;
}

/** Unlike `disabled`, this leaves the focus on the button. */
export function setEnabled(element, isEnabled) {
  element.ariaDisabled = String(!isEnabled);
}

/** Makes a double click or a held Enter count once, on every button and form inside `box`. */
export function ignoreRepeats(box) {
  function ignore(event) {
    event.preventDefault();
    event.stopPropagation();
  }
  box.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && ignore(event), true);
  box.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}

/**
 * Replaces the children of `box`. Focus inside an element with a `data-key` moves to the same place in the new
 * element with that key or, if there is none, in the one that took its position.
 */
export function replaceKeepingFocus(box, children) {
  if (children.length === box.childNodes.length && children.every((child, at) => child === box.childNodes[at])) return;
  const focused = document.activeElement;
  const item = box.contains(focused) && focused.closest("[data-key]");
  if (!item) return box.replaceChildren(...children);

  const path = pathFrom(item, focused);
  const position = keyed(box).indexOf(item);
  box.replaceChildren(...children);
  const items = keyed(box);
  let target = items.find(({ dataset }) => dataset.key === item.dataset.key) ?? items[position] ?? items.at(-1);
  for (const index of path) target = target?.children[index];
  (target ?? box.closest("[tabindex]"))?.focus({ preventScroll: true });
}

const keyed = (box) => [...box.querySelectorAll("[data-key]")];

function pathFrom(ancestor, element) {
  if (element === ancestor) return [];
  return [...pathFrom(ancestor, element.parentElement), [...element.parentElement.children].indexOf(element)];
}
