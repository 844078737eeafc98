// What one page of the console leaves for another.

import { keptInBrowser, keptInTab } from "../storage.js";

/** The tournament that is being built, as { plan, rounds }, with the values of the builder's fields. */
export const draft = keptInBrowser("tournament-draft", null);

/** The join code that the server last showed for a tournament. It shows each once. */
export const joinCodeOf = (id) => keptInTab(`join-code:${id}`, "");

/** What the server warned of when it created a tournament. */
export const warningsOf = (id) => keptInTab(`warnings:${id}`, []);
