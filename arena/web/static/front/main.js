import { byId, setText } from "../dom.js";
import { createJoining } from "../join.js";
import { whenChanged } from "../paint.js";
import { tournamentGroups } from "./tournaments.js";

const REFRESH_MS = 3_000;
const ANSWER_MS = 10_000;

const joining = createJoining(byId("joining"));

const show = whenChanged((body) => {
  const focused = document.activeElement.id;
  const { tournaments } = JSON.parse(body);
  byId("tournaments").replaceChildren(...tournamentGroups(tournaments));
  joining.offer(tournaments);
  if (focused) byId(focused)?.focus({ preventScroll: true });
});

async function refresh() {
  try {
    const response = await fetch("/tournaments", { signal: AbortSignal.timeout(ANSWER_MS) });
    if (!response.ok) throw new Error(response.statusText);
    show(await response.text());
    setText(byId("notice"), "");
  } catch {
    setText(byId("notice"), "The list of tournaments could not be loaded. Trying again…");
  }
  // A hidden tab gets no frames, so it asks the server for nothing.
  setTimeout(() => requestAnimationFrame(refresh), REFRESH_MS);
}

refresh();
