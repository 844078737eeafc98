// JSON whose integers keep all their digits, where the browser can do that; and asking the server for it.

const ANSWER_MS = 60_000;

/** An error that the server sent, with its `code`. */
export class Refusal extends Error {
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

export const parseJson = (text) =>
  JSON.parse(text, (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source ? JSON.rawJSON(context.source) : value,
  );

/** A GET, or a POST if there is a `body`. Throws a `Refusal`, whose message is fit to show. */
export async function request(address, { body, token } = {}) {
  let response, answer;
  try {
    response = await fetch(address, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    answer = parseJson(await response.text());
  } catch {
    throw new Refusal({ message: "The server did not answer.", code: "UNAVAILABLE" });
  }
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

/** Wraps an async function so that only its newest call ever settles: a slow answer cannot replace a later one. */
export function newestOnly(ask) {
  let calls = 0;
  return (...inputs) => {
    const call = ++calls;
    return new Promise((resolve, reject) => {
      ask(...inputs).then((answer) => call === calls && resolve(answer), (error) => call === calls && reject(error));
    });
  };
}
