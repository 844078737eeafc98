// Sending a table from the host's computer, with the options for one that can be read in several ways.

import { html } from "../dom.js";
import { Refusal } from "../request.js";
import { readFields } from "./form.js";

// The server's refusals name the command line's flags, so each label does too.
const READING = [
  ["Header row", "header_row", { type: "number", min: 0 }],
  ["Last row", "last_row", { type: "number", min: 1 }],
  ["Sheet", "sheet"],
  ["Delimiter", "delimiter"],
  ["Encoding", "encoding"],
  ["Quote", "quote"],
  ["Escape", "escape"],
  ["Empty rows", "empty_rows", { pattern: "skip|keep", placeholder: "skip or keep" }],
  ["Fill out short rows", "pad_rows", { type: "checkbox" }],
];

/** Resolves to a `File` as the routes take it. Rejects with a `Refusal` if it has changed since it was chosen. */
export function encodeFile(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.slice(reader.result.lastIndexOf(",") + 1) });
    reader.onerror = () => reject(new Refusal({ message: `${file.name} could not be read. Choose it again.` }));
    reader.readAsDataURL(file);
  });
}

/** Adds the fields to the `details.reading` of `form`. `onRefusal` opens it when the server asks for one of them. */
export function createReading(form) {
  const details = form.querySelector(".reading");
  const part = html("div", { class: "fields", "data-part": "" }, ...READING.map(readingField));
  details.append(part);
  return {
    read: () => readFields(part),
    onRefusal({ message }) {
      if (/ --[a-z]/.test(message)) details.open = true;
    },
  };
}

function readingField([title, name, attributes = {}]) {
  const words = html("span", {}, `${title} `, html("code", {}, `--${name.replace("_", "-")}`));
  const input = html("input", { name, autocomplete: "off", ...attributes });
  return attributes.type === "checkbox" ? html("label", { class: "check" }, input, words) : html("label", {}, words, input);
}
