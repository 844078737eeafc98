// Follows a tournament's feed for as long as the page is open.

import { socketAddress } from "./address.js";
import { retryDelay } from "./retry.js";

const CONNECT_MS = 10_000;
// A browser hides pings, so a dead connection looks like a quiet one. Redialling tells them apart.
const QUIET_MS = 30_000;

/**
 * Calls `onEvent` with each event, in order and without gaps, and `onStatus` with "live", "lost"
 * (it keeps trying) or "missing" (there is no such tournament, and it has stopped). `startAfresh` asks for a snapshot.
 */
export function followFeed(tournamentPath, { onEvent, onStatus }) {
  let cursor = "";
  let failures = 0;
  let socket;
  let timer;

  function after(delayMs, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  }

  function hangUp() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function dial() {
    hangUp();
    socket = new WebSocket(feedAddress(tournamentPath, cursor));
    socket.onopen = live;
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = retry;
    after(CONNECT_MS, retry);
  }

  function live() {
    onStatus("live");
    after(QUIET_MS, dial);
  }

  function retry() {
    hangUp();
    onStatus("lost");
    after(retryDelay(failures++), dial);
  }

  function receive(event) {
    if (event.type === "error") return refused(event.data.code);
    cursor = event.cursor || cursor;
    failures = 0;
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
