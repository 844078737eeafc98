import { byId } from "./dom.js";

/** `show(name)` shows the element that the button of that `value` controls, and hides the others'. */
export function createTabs(bar, onPick) {
  const buttons = [...bar.querySelectorAll("button")];
  const names = buttons.map(({ value }) => value);

  function show(name) {
    const shown = names.includes(name) ? name : names[0];
    for (const button of buttons) {
      button.ariaPressed = String(button.value === shown);
      byId(button.getAttribute("aria-controls")).hidden = button.value !== shown;
    }
  }

  for (const button of buttons) button.onclick = () => onPick(button.value);
  return { show, after: (name) => names[(names.indexOf(name) + 1) % names.length] };
}
