// Taking something away from a page: as a file, or on the clipboard.

import { button, html, setText } from "./dom.js";

const COPIED_MS = 2_000;
const DOWNLOAD_MS = 60_000;

export function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** A button that copies the text of `source`. `what` names it for a screen reader. */
export function copyButton(source, what) {
  const element = button("Copy", copy, { "aria-label": `Copy ${what}`, "aria-live": "polite" });

  function copy() {
    getSelection().selectAllChildren(source);
    // `navigator.clipboard` needs HTTPS, which a server on a classroom's network seldom has.
    setText(element, document.execCommand("copy") ? "Copied" : "Selected");
    setTimeout(() => setText(element, "Copy"), COPIED_MS);
  }

  return element;
}
