// Values that outlive a reload. Where the browser refuses to store them, they last as long as the page.

import { parseJson } from "./json.js";

/** A JSON value that every tab shares, with `read()` and `write(value)`. Until it is written, it is `initial`. */
export const keptInBrowser = (key, initial) => kept("localStorage", key, initial);

/** As `keptInBrowser`, for this tab alone. */
export const keptInTab = (key, initial) => kept("sessionStorage", key, initial);

function kept(storage, key, initial) {
  let unstored;

  function read() {
    try {
      return unstored ?? parseJson(window[storage].getItem(key)) ?? initial;
    } catch {
      return initial;
    }
  }

  function write(value) {
    try {
      window[storage].setItem(key, JSON.stringify(value));
      unstored = undefined;
    } catch {
      unstored = value;
    }
  }

  return { read, write };
}
