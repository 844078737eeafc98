"""The tournament that `arena demo` holds, through the same client and sockets as any other."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from operator import ne
from pathlib import Path

from arena.agents import load_agent
from arena.cli.output import say
from arena.client import AsyncClient, Host, follow
from arena.client.loops import AsyncAgent
from arena.client.session import Observation
from arena.drops.tasks.catalogue import Catalogue
from arena.wire import feed
from arena.wire.hosting import RoundSpec, Standings
from arena.wire.observation import Action

# On an expert task, an agent that does not link records scores about as little as `blind`.
_EXPERT_ENTRANTS = ("statistician", "voter", "detective", "blind", "idle")
_ENTRANTS = ("detective", "rules", "blind", "random", "idle")
_TASKS = ("expert_people", "expert_ledger", "expert_sensors", "expert_mixed")
# Under a quarter of their own size, so that the whole tournament takes well under a minute.
_EXPERT_ROWS = 400
# Twelve drops in all: with eight, no gap between five entrants could be called clear.
_DROPS_A_ROUND = 3
# A round closes as soon as everyone has finished it. The deadline is far off so that no machine is too slow.
_ROUND_S = 300
# For someone who is watching, a drop's whole step budget is stretched over this long.
_WATCHED_DROP_S = 1.5
# A large real table is sampled, so that the rounds stay short.
_MOST_ROWS = 2000
_LEAST_ROWS = 10


def rounds_for(task_id: str | None, folders: Sequence[Path]) -> list[RoundSpec]:
    catalogue = Catalogue(folders)
    if task_id is None:
        return [RoundSpec(name, _DROPS_A_ROUND, _ROUND_S, _EXPERT_ROWS) for name in _TASKS]
    task = catalogue.get(task_id)
    drops = len(_TASKS) * _DROPS_A_ROUND
    if task.pair is not None:
        # Drops from one table have no row in common, and each needs an error.
        drops = max(1, min(drops, sum(map(ne, task.pair.dirty.rows, task.pair.truth.rows))))
    elif task.is_fixed:
        drops = max(1, min(drops, task.info().rows // _LEAST_ROWS))
    rows = task.info().rows // (drops if task.is_fixed else 1)
    counts = [len(range(index, drops, len(_TASKS))) for index in range(min(drops, len(_TASKS)))]
    return [
        RoundSpec(task.key, count, _ROUND_S, _MOST_ROWS if rows > _MOST_ROWS else None) for count in counts
    ]


def entrants_for(rounds: list[RoundSpec], folders: Sequence[Path]) -> Sequence[str]:
    """The names of the built-in agents that these rounds tell apart."""
    return _EXPERT_ENTRANTS if Catalogue(folders).get(rounds[0].task).sources else _ENTRANTS


async def hold(
    url: str, host_token: str, rounds: list[RoundSpec], entrants: Sequence[str], *, watched: bool
) -> Standings:
    agents = {name: load_agent(name) for name in entrants}
    with Host(url, host_token) as host:
        tournament = host.create("Demo", rounds).id
        tokens = {name: host.invite(tournament, name) for name in agents}
        say(f"Live scoreboard: {url}/tournaments/{tournament}/board")
        host.start(tournament)
    players = [
        _play(url, _paced(agent) if watched else agent, tournament, tokens[name])
        for name, agent in agents.items()
    ]
    standings, *_ = await asyncio.gather(_commentate(url, tournament, rounds), *players)
    assert standings is not None
    return standings


async def _play(url: str, agent: AsyncAgent, tournament: str, token: str) -> None:
    async with AsyncClient(url) as client:
        await client.play_tournament(agent, tournament, token)


def _paced(agent: AsyncAgent) -> AsyncAgent:
    class Paced:
        def __init__(self) -> None:
            self._act = agent() if isinstance(agent, type) else agent

        async def __call__(self, observation: Observation) -> Action:
            await asyncio.sleep(_WATCHED_DROP_S / observation["max_steps"])
            action: Action = await asyncio.to_thread(self._act, observation)  # type: ignore[arg-type]
            return action

    return Paced


async def _commentate(url: str, tournament: str, rounds: list[RoundSpec]) -> Standings:
    async with aclosing(follow(url, tournament, since="0")) as events:
        while True:
            match await anext(events):
                case feed.RoundOpened(round=number):
                    spec = rounds[number - 1]
                    say(f"Round {number} of {len(rounds)}: {spec.task.partition('@')[0]}")
                case feed.Progressed(progress=done) if done.done:
                    steps = f"{done.step_count} of {done.max_steps} steps"
                    say(f"  {done.name:<12} drop {done.drop}: check score {done.check_score:.2f}, {steps}")
                case feed.RoundClosed(standings=standings) | feed.Snapshot(standings=standings):
                    say(
                        "  Scores: " + ", ".join(f"{row.name} {row.score:.3f}" for row in standings.standings)
                    )
                    if standings.final:
                        return standings
