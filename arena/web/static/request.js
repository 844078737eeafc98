// Asking the server over HTTP. Every failure is a `Refusal`, whose message is fit to show.

import { parseJson } from "./json.js";

const ANSWER_MS = 60_000;
const TEMPORARY = ["UNAVAILABLE", "RATE_LIMITED", "CAPACITY_REACHED"];

/** A failed request, with the server's `code`. If `isTemporary`, the same request may work later. */
export class Refusal extends Error {
  constructor({ message, code }) {
    super(message);
    this.code = code;
    this.isTemporary = TEMPORARY.includes(code);
  }
}

/** Returns the JSON at `address`. The options are `body` (sent as JSON, by POST), `method`, `token` and `timeoutMs`. */
export const request = (address, options) => send(address, options, readJson);

/** As `request`, for a reply that is a file. Returns a `Blob`. */
export const requestFile = (address, options) => send(address, options, (response) => response.blob());

const readJson = async (response) => parseJson(await response.text());

async function send(address, { body, method = body ? "POST" : "GET", token, timeoutMs = ANSWER_MS } = {}, read) {
  let problem;
  try {
    const response = await fetch(address, {
      method,
      body: body && JSON.stringify(body),
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (response.ok) return await read(response);
    problem = await readJson(response);
  } catch {
    problem = { message: "The server did not answer.", code: "UNAVAILABLE" };
  }
  throw new Refusal(problem);
}
