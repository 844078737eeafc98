import { html } from "./dom.js";

/** The command that enters a tournament, in pieces, so that a line never breaks inside an option. */
export function joinCommand(tournament) {
  const pieces = ["arena play", "--agent rules", `--url ${location.origin}`, `--tournament ${tournament}`, "--token TOKEN"];
  return pieces.flatMap((piece) => [" ", html("span", {}, piece)]).slice(1);
}
