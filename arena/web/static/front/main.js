import { byId, setText } from "../dom.js";
import { joinCommand } from "../join.js";
import { whenChanged } from "../paint.js";
import { tournamentGroups } from "./tournaments.js";

const REFRESH_MS = 3_000;
const ANSWER_MS = 10_000;

const show = whenChanged((body) => {
  const focused = document.activeElement.id;
  byId("tournaments").replaceChildren(...tournamentGroups(JSON.parse(body).tournaments));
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

byId("join-command").append(...joinCommand("ID"));
refresh();
