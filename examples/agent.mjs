// An agent in JavaScript, written from protocol/README.md. It needs Node 22, or Node 20 with
// --experimental-websocket, and no package.
//
//   node examples/agent.mjs --url ws://localhost:8000 --task customer_contacts --seed 7
//   ARENA_TOKEN=... node examples/agent.mjs --url ws://localhost:8000 --tournament ID

import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const ANSWER_MS = 30_000;
const PATIENCE_MS = 120_000;
const POLL_MS = 500;
const PASSING = ["UNAVAILABLE", "RATE_LIMITED", "CAPACITY_REACHED"];
const CONVERSIONS = { integer: "int", number: "float", boolean: "bool" };

/** The agent itself: the actions that the brief calls for, for one table. Replace this with your own. */
function* repairs({ name: table, columns, unique = [] }, checks) {
  const fails = (column) => checks.some((check) => check.table === table && check.columns.includes(column) && !check.passed);
  for (const rule of columns.filter(({ name }) => fails(name))) {
    const on = { table, column: rule.name };
    if (rule.trimmed) yield { op: "standardize", ...on, method: "trim" };
    if (rule.case) yield { op: "standardize", ...on, method: rule.case };
    if (rule.format) yield { op: "standardize_format", ...on, format: rule.format };
    if (rule.aliases) yield { op: "map_values", ...on, mapping: rule.aliases };
    if (rule.type === "date") yield { op: "parse_date", ...on };
    if (rule.type in CONVERSIONS) yield { op: "convert_type", ...on, to: CONVERSIONS[rule.type] };
  }
  for (const key of unique) yield { op: "remove_duplicates", table, columns: key.length ? key : null };
}

const refusal = (code, message) => Object.assign(new Error(message), { code });

/** Waits out the time before the start, between rounds and in a pause. */
async function whenOpen(request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error.code !== "NO_OPEN_DROP") throw error;
      await sleep(POLL_MS);
    }
  }
}

/** One episode at a time, over a socket that is dialled again whenever it is lost. */
class Connection {
  #url;
  #socket = null;
  #heldKey = null;

  constructor(server) {
    const root = (server.includes("://") ? server : `ws://${server}`).replace(/^http/, "ws");
    this.#url = `${root.replace(/(\/ws)?\/?$/, "")}/ws`;
  }

  reset(fields) {
    return whenOpen(() => this.#persist(() => this.#exchange("reset", fields)));
  }

  /** The step's number is fixed before the first try, so the server applies it once however often it is sent. */
  step({ episode_key, step_count }, action) {
    const attempt = async () => {
      if (this.#heldKey !== episode_key) await this.#exchange("reset", { resume: episode_key });
      return this.#exchange("step", { ...action, step: step_count + 1 });
    };
    return whenOpen(() => this.#persist(attempt));
  }

  close() {
    this.#socket?.close();
    this.#socket = this.#heldKey = null;
  }

  async #persist(attempt) {
    const giveUpAt = Date.now() + PATIENCE_MS;
    for (let delay = 100; ; delay = Math.min(delay * 2, 2_000)) {
      if (this.#socket?.readyState !== WebSocket.OPEN) this.close();
      try {
        return await attempt();
      } catch (error) {
        if (!PASSING.includes(error.code) || Date.now() > giveUpAt) throw error;
        if (delay === 100) console.error(`${error.message} Trying again.`);
        this.close();
        await sleep(delay * (0.5 + Math.random() / 2));
      }
    }
  }

  async #exchange(type, data) {
    if (!this.#socket) {
      this.#socket = new WebSocket(this.#url);
      await this.#next("open");
    }
    this.#socket.send(JSON.stringify({ type, data }));
    const frame = JSON.parse((await this.#next("message")).data);
    if (frame.type === "error") throw refusal(frame.data.code, frame.data.message);
    this.#heldKey = frame.data.observation.episode_key;
    return frame.data;
  }

  #next(event) {
    let timer;
    return new Promise((resolve, reject) => {
      const lost = () => reject(refusal("UNAVAILABLE", `No answer from ${this.#url}.`));
      Object.assign(this.#socket, { [`on${event}`]: resolve, onclose: lost, onerror: lost });
      timer = setTimeout(lost, ANSWER_MS);
    }).finally(() => clearTimeout(timer));
  }
}

async function playEpisode(connection, reset) {
  let { observation, done } = await connection.reset(reset);
  const plan = observation.brief.tables.flatMap((table) => [...repairs(table, observation.checks)]);
  while (!done) ({ observation, done } = await connection.step(observation, plan.shift() ?? { op: "submit" }));
  const { task, seed, round, drop, step_count, check_score, grade } = observation;
  console.log(JSON.stringify({ task, seed, round, drop, step_count, check_score, score: grade?.score }));
}

async function playTournament(connection, tournament, token) {
  for (;;) {
    try {
      await playEpisode(connection, { tournament, token });
    } catch (error) {
      if (error.code === "TOURNAMENT_OVER") return;
      if (error.code !== "EPISODE_OVER") throw error;
      console.error("The round closed during a drop, which is graded as it stood.");
    }
  }
}

async function main() {
  if (typeof WebSocket === "undefined") throw new Error("Use Node 22, or Node 20 with --experimental-websocket.");
  const options = Object.fromEntries(["url", "task", "seed", "tournament"].map((name) => [name, { type: "string" }]));
  const { url = "ws://localhost:8000", task, seed, tournament } = parseArgs({ options }).values;
  const practice = {
    task,
    seed: /^\d{1,15}$/.test(seed) ? Number(seed) : seed,
    profile: "native",
    practice_token: process.env.ARENA_PRACTICE_TOKEN,
  };
  const connection = new Connection(url);
  try {
    if (tournament) await playTournament(connection, tournament, process.env.ARENA_TOKEN);
    else await playEpisode(connection, practice);
  } finally {
    connection.close();
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
