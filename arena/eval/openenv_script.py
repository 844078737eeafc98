"""OpenEnv's convention for `inference.py`: settings from the environment, and three kinds of line."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import httpx
import msgspec

from arena.agents import load_agent
from arena.agents.llm import key_in_environment
from arena.client import Client
from arena.client.address import Address
from arena.client.loops import Agent
from arena.client.player import Player
from arena.drops.tasks.catalogue import Catalogue
from arena.eval.trials import Step, Transcript, Trial, TrialResult, Unscored, record
from arena.local import Local
from arena.wire.errors import ArenaError, one_line
from arena.wire.hosting import TaskList
from arena.wire.observation import CHECKS_ONLY


class _Log:
    """The lines of one episode. Leaving it prints the last, whatever has happened."""

    def __init__(self, task: str | None, model: str) -> None:
        self.result: TrialResult | None = None
        self._task = task or "default"
        self._model = model
        self._started = False
        self._rewards: list[str] = []

    def start(self, task: str) -> None:
        self._started = True
        _print(f"[START] task={one_line(task)} env=clean-arena model={one_line(self._model)}")

    def step(self, step: Step) -> None:
        self._rewards.append(f"{round(step.reward, 2) + 0.0:.2f}")
        action = json.dumps(step.action, separators=(",", ":"))
        _print(
            f"[STEP] step={len(self._rewards)} action={action} reward={self._rewards[-1]} "
            f"done={json.dumps(step.done)} error={'null' if step.ok else one_line(step.message)}"
        )

    def __enter__(self) -> "_Log":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._started:
            self.start(self._task)
        # An episode that did not end has no score, and 0 would pass for one.
        score = self.result.grade.score if self.result else float("nan")
        _print(
            f"[END] success={json.dumps(score == 1)} steps={len(self._rewards)} score={score:.3f} "
            f"rewards={','.join(self._rewards)}"
        )


def main() -> None:
    flags = _parser().parse_args()
    try:
        _run(flags, os.environ.get("ENV_URL", "").strip())
    except ArenaError as error:
        sys.exit(f"inference: {one_line(error.message, 1000)}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        description="Let the model MODEL_NAME at API_BASE_URL clean a table, on the arena at ENV_URL or else "
        "in this process. The key is OPENAI_API_KEY or HF_TOKEN; with neither, the rules agent plays."
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--task", metavar="ID", help="the task to play (default: the arena's)")
    which.add_argument("--all", action="store_true", help="play every public task")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="which drop of a task (default: 0)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the grades and transcripts as JSON")
    return parser


def _run(flags: Namespace, url: str) -> None:
    name, model = _choose_agent()
    transcripts: list[Transcript] = []
    try:
        agent, player = load_agent(name), Client(url) if url else Local()
        tasks = _public_tasks(url) if flags.all else [flags.task]
        _require_writable(flags.out)
    except ArenaError:
        with _Log(flags.task, model):
            raise
    with player:
        for task in tasks:
            with _Log(task, model) as log:
                transcripts.append(_play(player, agent, model, task, flags.seed, log))
            if flags.out:
                flags.out.write_bytes(msgspec.json.format(msgspec.json.encode({"episodes": transcripts})))
            if isinstance(outcome := transcripts[-1].outcome, Unscored):
                raise ArenaError(f"{outcome.trial.task} has no score. {outcome.reason}")


def _choose_agent() -> tuple[str, str]:
    if key_in_environment():
        return "llm", os.environ.get("MODEL_NAME", "").strip() or "none"
    print("No API key in OPENAI_API_KEY or HF_TOKEN, so the rules agent plays.", file=sys.stderr)
    return "rules", "rules"


def _play(player: Player, agent: Agent, model: str, task: str | None, seed: int, log: _Log) -> Transcript:
    opening = player.reset(task, seed=seed)
    seen = opening.observation
    log.start(seen["task"])
    trial = Trial(model, f"{seen['task']}@{seen['task_version']}", seed)
    transcript = record(trial, agent, player, opening, log.step)
    if isinstance(transcript.outcome, TrialResult):
        log.result = transcript.outcome
        if log.result.grade.checks_only:
            print(f"{trial.task} is {CHECKS_ONLY}.", file=sys.stderr)
        for warning in log.result.warnings():
            print(f"{trial.task}: {warning}", file=sys.stderr)
    return transcript


def _public_tasks(url: str) -> list[str]:
    if not url:
        return [task.id for task in Catalogue().newest() if not task.private]
    address = Address.parse(url)
    try:
        listed = httpx.get(address.http("/tasks"), timeout=30, trust_env=not address.is_loopback).content
        return [task.id for task in msgspec.json.decode(listed, type=TaskList).tasks if not task.private]
    except (httpx.HTTPError, msgspec.DecodeError) as error:
        raise ArenaError(f"Cannot list the tasks of {address.http()}: {error}. Check ENV_URL.") from None


def _require_writable(path: Path | None) -> None:
    """Before any token is paid for."""
    try:
        if path is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("ab").close()
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None


def _print(line: str) -> None:
    print(line, flush=True)
