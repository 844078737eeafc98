// The playground's connection to /ws. After a loss it resumes and sends the same numbered step, which is safe.

import { socketAddress } from "../address.js";
import { parseJson } from "../json.js";
import { randomHex } from "../random.js";
import { Refusal } from "../request.js";
import { retryDelay } from "../retry.js";

const SLOW_MS = 5_000;
const ANSWER_MS = 60_000;

/** One request at a time. `onSlow` is called when an answer is overdue, and `onLost` before each new try. */
export function createConnection({ onSlow, onLost }) {
  let socket = null;
  let heldKey = null;

  function hangUp() {
    socket?.close();
    socket = heldKey = null;
  }

  async function exchange(type, data) {
    if (!socket) {
      socket = new WebSocket(socketAddress("/ws"));
      await next(socket, "open");
    }
    socket.send(JSON.stringify({ type, data }));
    const frame = parseJson((await next(socket, "message")).data);
    if (frame.type === "error") throw new Refusal(frame.data);
    heldKey = frame.data.observation.episode_key;
    return frame.data;
  }

  async function persist(attempt) {
    for (let failures = 0; ; failures++) {
      if (socket?.readyState !== WebSocket.OPEN) hangUp();
      const slow = setTimeout(onSlow, SLOW_MS);
      try {
        return await attempt().finally(() => clearTimeout(slow));
      } catch (error) {
        if (!error.isTemporary) throw error;
        hangUp();
        onLost();
        await new Promise((resolve) => setTimeout(resolve, retryDelay(failures)));
      }
    }
  }

  return {
    reset(fields) {
      const repeatable = { ...fields, request_id: randomHex(16) };
      return persist(() => exchange("reset", repeatable));
    },
    step: ({ episode_key, step_count }, action) =>
      persist(async () => {
        if (heldKey !== episode_key) await exchange("reset", { resume: episode_key });
        return exchange("step", { ...action, step: step_count + 1 });
      }),
  };
}

function next(socket, event) {
  let timer;
  return new Promise((resolve, reject) => {
    socket[`on${event}`] = resolve;
    socket.onclose = () => reject(new Refusal({ message: "The connection was lost.", code: "UNAVAILABLE" }));
    timer = setTimeout(socket.onclose, ANSWER_MS);
  }).finally(() => clearTimeout(timer));
}
