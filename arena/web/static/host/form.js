// The console's forms: reading and filling their fields, and sending them once.

import { confirmLeaving } from "../confirm.js";
import { html, ignoreRepeats, setText } from "../dom.js";
import { Refusal } from "../request.js";

const MAYBE_DONE = "It may have been done all the same, so check before you try again.";
const TYPED = "textarea, input:is([type=text], [type=file], :not([type]))";

/**
 * Has `form` await `submit(values, pressed)`, where `pressed` is the `value` of the button. The text that it returns
 * is shown under the form. So is a `Refusal`, after which the fields stay as they are and `onRefusal` is called.
 * Leaving the page asks first while a request is on its way or, unless the form `isKept`, text in it is unsent.
 */
export function onSubmit(form, submit, { onRefusal = () => {}, isKept = false } = {}) {
  const outcome = html("p", { class: "outcome", role: "status" });
  const refusal = html("p", { class: "refusal", role: "alert" });
  form.append(outcome, refusal);
  ignoreRepeats(form);
  confirmLeaving(() => form.ariaBusy || (!isKept && hasTyping(form)));
  // A browser cannot point at a bad field that is folded away.
  form.addEventListener("invalid", ({ target }) => unfold(target), true);

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    setText(outcome, "");
    setText(refusal, "");
    try {
      setText(outcome, (await submit(readFields(form), event.submitter?.value)) ?? "");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      setText(refusal, error.code === "UNAVAILABLE" ? `${error.message} ${MAYBE_DONE}` : error.message);
      onRefusal(error);
    } finally {
      form.ariaBusy = null;
    }
  };
}

/** Removes what `form` said of its last request. */
export function clearOutcome(form) {
  for (const line of form.querySelectorAll(".outcome, .refusal")) setText(line, "");
}

const hasTyping = (form) => [...form.querySelectorAll(TYPED)].some(({ value, defaultValue }) => value !== defaultValue);

export function unfold(field) {
  for (let box = field.closest("details"); box; box = box.parentNode.closest("details")) box.open = true;
}

/** The fields of `box` that have a name, without those of a `[data-part]` inside it. */
const fieldsOf = (box) => [...box.querySelectorAll("[name]")].filter((field) => field.closest("[data-part], form") === box);

const isOneOfAList = (field) => field.type === "checkbox" && field.hasAttribute("value");

/** The values in a form or a `[data-part]`, by name. A field that is empty or disabled is left out. */
export function readFields(box) {
  const values = {};
  for (const field of fieldsOf(box)) {
    const { name, type, value, checked } = field;
    if (field.matches(":disabled") || value === "") continue;
    if (isOneOfAList(field)) {
      if (checked) (values[name] ??= []).push(value);
    } else if (type === "checkbox") values[name] = checked;
    else if (type === "number") values[name] = Number(value);
    else if (type === "file") values[name] = field.files[0];
    else values[name] = value;
  }
  return values;
}

/** The reverse of `readFields`. A field that `values` does not name is left as it is. */
export function fillFields(box, values) {
  for (const field of fieldsOf(box)) {
    const value = values[field.name] ?? null;
    if (value === null) continue;
    if (isOneOfAList(field)) field.checked = value.includes(field.value);
    else if (field.type === "checkbox") field.checked = value;
    else field.value = value;
  }
}

/** Fills a `ul.notes` with what the server skipped, assumed or warns of. */
export function showNotes(list, notes) {
  if (list.textContent !== notes.join("")) list.replaceChildren(...notes.map((note) => html("li", {}, note)));
}

/** A copy of the one element in a `template`. */
export const copyOf = (template) => template.content.firstElementChild.cloneNode(true);
