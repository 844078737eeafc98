// Asking before work is lost, or before something is done that cannot be undone.

import { html, ignoreRepeats } from "./dom.js";

/** Resolves to whether the reader pressed the button called `action`. Enter and Escape both cancel. */
export function confirmLoss({ question, consequence, action }) {
  const buttons = [html("button", { class: "primary", autofocus: "" }, "Cancel"), html("button", { value: "yes" }, action)];
  const dialog = html(
    "dialog",
    { class: "panel", role: "alertdialog", "aria-labelledby": "question", "aria-describedby": "consequence" },
    html("h2", { id: "question" }, question),
    html("p", { id: "consequence" }, consequence),
    html("form", { method: "dialog", class: "controls" }, ...buttons),
  );
  ignoreRepeats(dialog);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** Has the browser ask before the page is closed or left, at times when `hasUnsavedWork()` is true. */
export function confirmLeaving(hasUnsavedWork) {
  addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
}
