// Follows a tournament's feed for as long as the page is open.

import { socketAddress } from "./address.js";
import { request } from "./request.js";
import { retryDelay } from "./retry.js";

// A browser hides pings, so a quiet feed looks like a hung server or a dead connection. Asking for `/health`
// finds the first, and dialling again the second.
const QUIET_MS = 4_000;
const ANSWER_MS = 4_000;
const REDIAL_MS = 30_000;
const CONNECT_MS = 10_000;
// After an outage, the event that moves the deadline comes within this time.
const CATCH_UP_MS = 1_000;

/**
 * Calls `onEvent` with each event, in order and without gaps. Calls `onStatus` with "live" at each sign of life,
 * "lost" (it keeps trying) or "missing" (there is no such tournament, and it has stopped). `startAfresh` asks for a snapshot.
 */
export function followFeed(tournamentPath, { onEvent, onStatus }) {
  let cursor = "";
  let failures = 0;
  let quietSince = 0;
  let socket;
  let timer;

  function after(delayMs, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  }

  function hangUp() {
    clearTimeout(timer);
    timer = null;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function dial() {
    hangUp();
    quietSince = performance.now();
    socket = new WebSocket(feedAddress(tournamentPath, cursor));
    socket.onopen = () => after(CATCH_UP_MS, checkHealth);
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = retry;
    after(CONNECT_MS, retry);
  }

  async function checkHealth() {
    const startedBy = timer;
    const isHealthy = await request("/health", { timeoutMs: ANSWER_MS }).then(() => true, () => false);
    if (timer !== startedBy) return; // The socket has spoken meanwhile.
    if (!isHealthy) return retry();
    live();
    if (performance.now() - quietSince > REDIAL_MS) dial();
  }

  function live() {
    failures = 0;
    onStatus("live");
    after(QUIET_MS, checkHealth);
  }

  function retry() {
    hangUp();
    onStatus("lost");
    after(retryDelay(failures++), dial);
  }

  function receive(event) {
    if (event.type === "error") return refused(event.data.code);
    cursor = event.cursor || cursor;
    quietSince = performance.now();
    live();
    onEvent(event);
  }

  function refused(code) {
    if (code !== "NOT_FOUND") return retry();
    hangUp();
    onStatus("missing");
  }

  function startAfresh() {
    cursor = "";
    dial();
  }

  addEventListener("online", dial);
  dial();
  return { startAfresh };
}

function feedAddress(tournamentPath, cursor) {
  const address = socketAddress(`${tournamentPath}/feed`);
  if (cursor) address.searchParams.set("since", cursor);
  return address;
}
