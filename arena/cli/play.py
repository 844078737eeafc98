"""`arena play`: run an agent, in process or on a server."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from arena.cli.agent_runs import loaded_agent
from arena.cli.options import AGENT_HELP
from arena.cli.output import say
from arena.wire.errors import ArenaError
from arena.wire.observation import CHECKS_ONLY

if TYPE_CHECKING:
    from arena.client import Agent, StepResult
    from arena.client.loops import OnDrop

_REPORTED = (
    "task",
    "seed",
    "round",
    "drop",
    "drops",
    "attempt",
    "fingerprint",
    "step_count",
    "check_score",
    "grade",
)


def play(
    agent: Annotated[str, Option(help=AGENT_HELP)],
    url: Annotated[str | None, Option(help="The server. Without it, play in this process.")] = None,
    tournament: Annotated[str | None, Option(help="Play this whole tournament.")] = None,
    token: Annotated[str | None, Option(envvar="ARENA_TOKEN", help="The entrant's token.")] = None,
    again: Annotated[bool, Option("--again", help="One more attempt at each drop of its warm-up.")] = False,
    task: Annotated[str | None, Option(help="The task to practise, as ID or ID@VERSION.")] = None,
    seed: Annotated[int | None, Option(min=0, help="Which drop of it. Default: a random one.")] = None,
    rows: Annotated[int | None, Option(min=1, help="How many rows to deal.")] = None,
    tasks: Annotated[Path | None, Option(help="A folder of more tasks, for play in this process.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print each drop as one line of JSON.")] = False,
) -> None:
    """Let an agent play one practice episode, or a whole tournament."""
    terms = {"task": task, "seed": seed, "rows": rows}
    _require_agreement(url, tournament, token, tasks, terms)
    if again and tournament is None:
        raise ArenaError("--again is for a tournament's warm-up: add --tournament.")
    stdout = sys.stdout

    def report(result: "StepResult") -> None:
        print(_as_json(result) if as_json else _as_line(result), file=stdout, flush=True)

    # What the agent prints must not get into the JSON.
    with redirect_stdout(sys.stderr) if as_json else nullcontext(), loaded_agent(agent) as player:
        if url and tournament and token:
            _compete(player, url, tournament, token.strip(), report, again=again)
        else:
            report(_practise(player, url, tasks, terms))


def _require_agreement(
    url: str | None, tournament: str | None, token: str | None, tasks: Path | None, terms: dict[str, Any]
) -> None:
    if url is not None and tasks is not None:
        raise ArenaError("--tasks is for play in this process. Give it to `arena serve`, or leave out --url.")
    if tournament is None:
        return
    if not tournament:
        raise ArenaError("--tournament is empty. Give the id that the host was told.")
    if not url:
        raise ArenaError("A tournament is played on a server: add --url.")
    if not token:
        raise ArenaError("A tournament needs the entrant's token: add --token, or set ARENA_TOKEN.")
    if given := [f"--{name}" for name, value in terms.items() if value is not None]:
        raise ArenaError(f"A tournament deals its own drops: leave out {' and '.join(given)}.")


def _practise(agent: "Agent", url: str | None, tasks: Path | None, terms: dict[str, Any]) -> "StepResult":
    if url is None:
        from arena.local import Local

        return Local(tasks).play(agent, **terms)
    from arena.client import Client

    with Client(url) as client:
        return client.play(agent, **terms)


def _compete(agent: "Agent", url: str, tournament: str, token: str, report: "OnDrop", *, again: bool) -> None:
    from arena.client import Client

    with Client(url) as client:
        if again:
            client.play_again(agent, tournament, token, report)
            return
        played = client.play_tournament(
            agent,
            tournament,
            token,
            report,
            on_wait=lambda why: say(f"Waiting. {why}"),
            on_announcement=lambda text: say(f"Announcement: {text}"),
        )
    say(f"The tournament is over. Drops played in this run: {len(played)}.")


def _as_json(result: "StepResult") -> str:
    seen = result.observation
    return json.dumps({**{key: seen[key] for key in _REPORTED if key in seen}, "done": result.done})


def _as_line(result: "StepResult") -> str:
    seen = result.observation
    if "round" in seen:
        attempt = f", attempt {seen['attempt']}" if "attempt" in seen else ""
        drop = f"Round {seen['round']}, drop {seen['drop']} of {seen['drops']}{attempt}, {seen['task']}"
    else:
        drop = f"{seen['task']}, seed {seen['seed']}"
    grade = seen.get("grade", {})
    basis = f" ({CHECKS_ONLY})" if grade.get("checks_only") else ""
    if grade.get("ceiling") is not None:
        basis = f" (ceiling {grade['ceiling']:.3f})"
    score = f"score {grade['score']:.3f}{basis}, " if grade else ""
    steps = f"{seen['step_count']} of {seen['max_steps']} steps"
    ending = "" if result.done else ", ended by the deadline"
    return f"{drop}: {score}check score {seen['check_score']:.3f}, {steps}{ending}"
