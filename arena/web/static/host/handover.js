// What one page of the console leaves for another.

import { keptInBrowser, keptInTab } from "../storage.js";

/** The tournament that is being built, as { plan, rounds }, with the values of the builder's fields. */
export const draft = keptInBrowser("tournament-draft", null);

/** By tournament, the join code that the server last showed. It shows each once. */
export const joinCodes = keptInTab("join-codes", {});

export const keepJoinCode = (id, code) => joinCodes.write({ ...joinCodes.read(), [id]: code });

/** What the server warned of when it created a tournament. */
export const warningsOf = (id) => keptInTab(`warnings:${id}`, []);
