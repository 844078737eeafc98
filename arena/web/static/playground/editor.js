// Under the table: the box in which a cell is edited, and the list of edits that wait to be applied.

import { confirmLoss } from "../confirm.js";
import { button, byId, html, onPress, replaceKeepingFocus, setText } from "../dom.js";
import { count } from "../format.js";
import { cellValue } from "../sheet.js";
import { editAt, editsAsSteps, removeEdits, setEdit } from "./edits.js";
import { readCell, writeCell } from "./typing.js";

/** `onChange` is called when the edits change, `onClose` with the place that was edited, and `onApply` with a step. */
export function createEditor({ onChange, onClose, onApply }) {
  const text = byId("editor-text");
  let place = null;
  let original;

  /** `at` is { table, row, column }, `value` is what the table holds there, and `cell` shows it. */
  function open(at, value, cell) {
    [place, original] = [at, value];
    const edit = editAt(place);
    setText(byId("editor-place"), `${place.table} · row ${place.row} · ${place.column}`);
    text.value = writeCell(edit ? edit.value : original);
    byId("editor").hidden = false;
    text.focus();
    text.select();
    scrollBy(0, Math.max(0, cell.getBoundingClientRect().bottom - byId("editing").getBoundingClientRect().top));
  }

  function set(value) {
    if (JSON.stringify(value) === JSON.stringify(original)) removeEdits([place]);
    else setEdit(place, value);
    onChange();
  }

  function close() {
    hide();
    onClose(place);
  }

  function closeWith(value) {
    set(value);
    close();
  }

  function hide() {
    byId("editor").hidden = true;
  }

  function remove(edits) {
    removeEdits(edits);
    hide();
    onChange();
  }

  async function discard(edits, what) {
    if (await confirmLoss({ question: `Discard ${what}?`, consequence: "The table stays as it is.", action: "Discard" })) remove(edits);
  }

  function stepItem(step) {
    const { edits, action } = step;
    const key = `${action.op} ${action.table}`;
    const isDrop = action.op === "drop_rows";
    const what = `${count(edits.length, isDrop ? "marked row" : "edit")} in ${action.table}`;
    const each = edits.map((edit) => {
      const words = isDrop ? [`Row ${edit.row}`] : [`Row ${edit.row}, ${edit.column}: `, cellValue(edit.value)];
      return html("li", {}, button("×", () => remove([edit]), { class: "small", "aria-label": `Remove ${words[0]}` }), " ", ...words);
    });
    const list = html("details", {}, html("summary", {}, `${what}, not yet applied`), html("ul", {}, ...each));
    list.open = [...byId("edits").children].some((item) => item.dataset.key === key && item.firstChild.open);
    const apply = button(isDrop ? "Drop rows" : "Apply edits", () => onApply(step), { class: "primary", title: "Uses one step" });
    return html("li", { class: "controls", "data-key": key }, list, apply, button("Discard", () => discard(edits, what)));
  }

  text.oninput = () => set(readCell(text.value));
  text.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") closeWith(original);
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    close();
  };
  onPress(byId("editor-done"), close);
  onPress(byId("editor-null"), () => closeWith(null));
  onPress(byId("editor-revert"), () => closeWith(original));
  return { open, hide, drawList: () => replaceKeepingFocus(byId("edits"), editsAsSteps().map(stepItem)) };
}
