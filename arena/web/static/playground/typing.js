// Between a cell and what a person types for it.

import { parseJson } from "../json.js";
import { looksTyped } from "../sheet.js";

/** What reads as a JSON number, string, boolean or null is that; anything else is text as it was typed. */
export function readCell(text) {
  try {
    return looksTyped(text) || text.startsWith('"') ? parseJson(text) : text;
  } catch {
    return text;
  }
}

export const writeCell = (cell) =>
  typeof cell === "string" && !looksTyped(cell) && !/^["\s]|\s$|\p{Cc}/u.test(cell) ? cell : JSON.stringify(cell);
