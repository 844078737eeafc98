// What a link to a replay asks for, set against what the tournament has. Nothing is quietly put in its place.

import { folded } from "../name.js";
import { dropsInOrder } from "../rounds.js";

/**
 * Returns the `round`, `drop`, `entrant` and `beside` that the link means, and the `problems` with it in words.
 * One that the link leaves out is the first there is. One that the tournament does not have is empty.
 */
export function readLink(asked, tournament, names) {
  const problems = [];
  const [round, drop] = [asked.round || "1", asked.drop || "1"];
  const hasDrop = dropsInOrder(tournament.rounds).some((each) => `${each.round}` === round && `${each.drop}` === drop);
  if (!hasDrop) problems.push(`This tournament has no drop ${drop} in round ${round}. Pick a drop.`);

  function entrantCalled(name) {
    if (names.includes(name)) return name;
    const alike = names.filter((each) => folded(each) === folded(name));
    const meant = alike.length === 1 ? alike[0] : "";
    problems.push(`This tournament has no entrant called “${name}”. ${meant ? `This is “${meant}”.` : "Pick one."}`);
    return meant;
  }

  return {
    round: hasDrop ? round : "",
    drop: hasDrop ? drop : "",
    entrant: entrantCalled(asked.entrant || names[0]),
    beside: asked.beside && entrantCalled(asked.beside),
    problems,
  };
}
