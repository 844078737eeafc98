// Follows a tournament's feed for as long as the page is open.

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5_000;
const CONNECT_MS = 10_000;
// A browser hides pings, so a dead connection looks like a quiet one. Redialling tells them apart.
const QUIET_MS = 30_000;

/**
 * Calls `onEvent` with each event, in order and without gaps, and `onStatus` with "live", "lost"
 * (it keeps trying) or "missing" (there is no such tournament, and it has stopped).
 */
export function followFeed(tournamentPath, { onEvent, onStatus }) {
  let cursor = "";
  let retryMs = FIRST_RETRY_MS;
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
    // The jitter keeps a room full of spectators from coming back in the same instant.
    after(retryMs * (0.5 + Math.random() / 2), dial);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }

  function receive(event) {
    if (event.type === "error") return refused(event.data.code);
    cursor = event.cursor || cursor;
    retryMs = FIRST_RETRY_MS;
    live();
    onEvent(event);
  }

  function refused(code) {
    if (code !== "NOT_FOUND") return retry();
    hangUp();
    onStatus("missing");
  }

  addEventListener("online", dial);
  dial();
}

function feedAddress(tournamentPath, cursor) {
  const address = new URL(`${tournamentPath}/feed`, location.href);
  address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  if (cursor) address.searchParams.set("since", cursor);
  return address;
}
