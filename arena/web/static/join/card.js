// What an entrant takes away: its token, and the commands to practise and to play with.

import { confirmLoss } from "../confirm.js";
import { button, html } from "../dom.js";
import { nameElement } from "../name.js";
import { copyButton, saveFile } from "../save.js";

const PRACTISE = "Practise as often as you like. It does not count:";
const PLAY = "When your own agent is ready, put its file and function in place of my_agent.py:agent. This waits for the start and plays every round:";
const HAND_IN = "The host runs your program for you. Hand in its folder before the round opens:";
const WARNING = "Each drop is played once, except in a warm-up. Whichever agent you run with your token uses up your attempt.";

/** An entry with its token. `onForget` is called once the reader has agreed to lose it. */
export function entryCard(entry, onForget) {
  const { tournament, name, token } = entry;
  const shown = html("code", { class: "token" }, token);
  const download = () => saveFile(`clean-arena-${tournament.id}-token.txt`, new Blob([asText(entry)], { type: "text/plain" }));

  async function forget() {
    const question = "Remove your token from this browser?";
    const consequence = "You stay in the tournament. Without a copy of the token, you will have to ask the host for a new one.";
    if (await confirmLoss({ question, consequence, action: "Remove it" })) onForget();
  }

  return html(
    "div",
    { class: "entry", "data-key": entry.requestId },
    html("p", {}, "You have joined ", html("b", {}, nameElement(tournament.name)), " as ", html("b", {}, nameElement(name)), ". Your token is a secret:"),
    shown,
    html("div", { class: "controls" }, copyButton(shown, "the token"), button("Download", download), button("Remove", forget)),
    ...instructions(tournament, token),
  );
}

/** An entry whose reply never came. */
export function unansweredCard(entry, onRetry) {
  const words = ["The server has not confirmed that ", html("b", {}, nameElement(entry.name)), " joined "];
  return html(
    "div",
    { class: "entry", "data-key": entry.requestId },
    html("p", {}, ...words, html("b", {}, nameElement(entry.tournament.name)), ". Trying again is safe."),
    html("div", { class: "controls" }, button("Try again", onRetry, { class: "primary" })),
  );
}

export function instructions(tournament, token) {
  const explained = commands(tournament, token).flatMap(({ words, pieces, purpose }) => [html("p", {}, words), commandBox(pieces, purpose)]);
  return [...explained, html("p", { class: "warning" }, warningFor(tournament))];
}

function commands(tournament, token) {
  const entry = [`--url ${location.origin}`, `--tournament ${tournament.id}`, `--token ${token}`];
  const all = [{ words: PRACTISE, pieces: practiceCommand(tournament), purpose: "practise" }];
  if (!tournament.takesOnlyPrograms) all.push({ words: PLAY, pieces: ["arena play", "--agent my_agent.py:agent", ...entry], purpose: "play" });
  if (tournament.takesPrograms) all.push({ words: HAND_IN, pieces: ["arena submit my-agent", ...entry], purpose: "hand in" });
  return all;
}

const warningFor = ({ takesOnlyPrograms }) => (takesOnlyPrograms ? "" : WARNING);

const practiceCommand = ({ practiceTask }) =>
  ["arena play", "--agent rules", `--url ${location.origin}`, ...(practiceTask ? [`--task ${practiceTask}`] : [])];

/** In pieces, so that a line breaks inside an option only if it must. */
function commandBox(pieces, purpose) {
  const command = html("pre", {}, ...pieces.flatMap((piece) => [" ", html("span", {}, piece)]).slice(1));
  return html("div", { class: "command" }, command, copyButton(command, `the command to ${purpose}`));
}

function asText({ tournament, name, token }) {
  const facts = [`Tournament: ${tournament.name}`, `Entrant: ${name}`, `Token: ${token}`];
  const explained = commands(tournament, token).flatMap(({ words, pieces }) => [words, pieces.join(" "), ""]);
  return [...facts, "", ...explained, warningFor(tournament), ""].join("\n");
}
