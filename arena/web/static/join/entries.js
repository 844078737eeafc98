// The tournaments that this browser has joined. The server shows a token once, so it is kept here.

import { tournamentPath } from "../address.js";
import { randomHex } from "../random.js";
import { request } from "../request.js";
import { keptInBrowser } from "../storage.js";

const ANSWER_MS = 15_000;

// An entry is { tournament, name, requestId } and either its `token` or, until the reply has come, its `code`.
const kept = keptInBrowser("entries", []);

export const entriesIn = ({ id }) => kept.read().filter(({ tournament }) => tournament.id === id);

export const allEntries = kept.read;

export function forget({ requestId }) {
  kept.write(kept.read().filter((entry) => entry.requestId !== requestId));
}

/** What the commands for a tournament depend on. */
export function commandFacts({ id, rounds, private: isPrivate }) {
  const hosted = rounds.filter(({ hand_in }) => hand_in).length;
  return { id, practiceTask: isPrivate ? null : rounds[0].task, takesPrograms: hosted > 0, takesOnlyPrograms: hosted === rounds.length };
}

/** The entry under this name, or a new one. */
export function entryFor(tournament, name, code) {
  const earlier = entriesIn(tournament).find((entry) => entry.name === name);
  if (earlier) return earlier.token ? earlier : { ...earlier, code };
  const about = { ...commandFacts(tournament), name: tournament.name };
  return { tournament: about, name, code, requestId: randomHex(24) };
}

/**
 * Asks for the entry's token, and keeps it. Throws a `Refusal`. The entry is kept before it is sent, and sending
 * its `requestId` again gives the same token, so a reply that is lost costs nothing.
 */
export async function join(entry) {
  const { code, ...joined } = entry;
  keep(entry);
  try {
    const body = { name: entry.name, code, request_id: entry.requestId };
    const { token } = await request(`${tournamentPath(entry.tournament.id)}/join`, { body, timeoutMs: ANSWER_MS });
    keep({ ...joined, token });
  } catch (error) {
    if (!error.isTemporary) forget(entry);
    throw error;
  }
}

function keep(entry) {
  forget(entry);
  kept.write([entry, ...kept.read()]);
}
