import { byId } from "../dom.js";

/** Each button in `bar` shows the element that its `aria-controls` names, and hides the others'. */
export function createTabs(bar, onChange) {
  const buttons = [...bar.querySelectorAll("button")];
  const panels = buttons.map((button) => byId(button.getAttribute("aria-controls")));
  let shown = 0;

  function show(index) {
    shown = index;
    buttons.forEach((button, each) => (button.ariaPressed = each === shown));
    panels.forEach((panel, each) => (panel.hidden = each !== shown));
    onChange();
  }

  buttons.forEach((button, index) => (button.onclick = () => show(index)));
  return { current: () => panels[shown], showNext: () => show((shown + 1) % panels.length) };
}
