"""One playing of the tournament, by agents whose every action follows from their name and their drop."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from itertools import count
from typing import TypeVar

from msgspec import Struct

from arena.agents.trivial import random
from arena.cli.watch.state import Spectator
from arena.client import AsyncClient, Host
from arena.client.feed import follow
from arena.client.retry import PASSING
from arena.client.session import Observation, StepResult
from arena.wire import feed
from arena.wire.errors import ArenaError
from arena.wire.hosting import RoundSpec, Standings
from arena.wire.observation import Action
from chaos.faults import Faults
from chaos.fleet import HOST_TOKEN, Fleet

T = TypeVar("T")
# An entrant, a round, a drop and a step count.
Step = tuple[str, int, int, int]

_TASKS = ("customer_contacts", "sales_transactions", "hr_reconciliation")
_POLL_S = 0.05
_STEPS_BEFORE_SQL = 2


class Shape(Struct, frozen=True):
    """In every second round, every fourth agent walks away halfway, and the host has to close the round."""

    agents: int
    rounds: int
    drops: int
    steps: int

    def steps_of(self, agent: int, round_: int) -> int:
        return self.steps // 2 if round_ % 2 == 0 and agent % 4 == 0 else self.steps

    @property
    def all_steps(self) -> int:
        rounds = range(1, self.rounds + 1)
        return self.drops * sum(self.steps_of(agent, each) for agent in range(self.agents) for each in rounds)


class Entries(Struct, frozen=True):
    tournament: str
    commitment: str
    tokens: dict[str, str]


class Record(Struct, frozen=True):
    """`answers` are what the agents were told, and `heard` the steps that the spectator was told of."""

    standings: Standings
    export: bytes
    answers: dict[Step, tuple[float | None, object]]
    watched: Standings
    heard: list[Step]
    snapshots: int


async def create(fleet: Fleet, shape: Shape) -> Entries:
    rounds = [RoundSpec(_TASKS[each % len(_TASKS)], shape.drops, 3600) for each in range(shape.rounds)]
    created = await as_host(fleet, lambda host: host.create("Chaos", rounds, max_steps=shape.steps))
    names = [f"agent-{number}" for number in range(shape.agents)]
    invitations = await as_host(fleet, lambda host: host.invite_all(created.id, names))
    return Entries(created.id, created.commitment, {each.name: each.token for each in invitations})


class Game:
    def __init__(self, fleet: Fleet, faults: Faults, shape: Shape, entries: Entries) -> None:
        self._fleet = fleet
        self._faults = faults
        self._shape = shape
        self._id = entries.tournament
        self._tokens = entries.tokens
        self._answers: dict[Step, tuple[float | None, object]] = {}
        self._events: list[feed.FeedEvent] = []
        self._watching = asyncio.Event()

    async def play(self) -> Record:
        async with asyncio.TaskGroup() as tasks:
            watched = tasks.create_task(self._watch())
            await self._watching.wait()
            await as_host(self._fleet, lambda host: host.start(self._id))
            tasks.create_task(self._faults.strike_during(self._shape.all_steps))
            for round_ in range(1, self._shape.rounds + 1):
                await self._play_round(round_)
        steps = [each.progress for each in self._events if isinstance(each, feed.Progressed)]
        return Record(
            standings=await as_host(self._fleet, lambda host: host.standings(self._id)),
            export=await as_host(self._fleet, lambda host: host.export(self._id)),
            answers=self._answers,
            watched=watched.result(),
            heard=[(each.name, each.round, each.drop, each.step_count) for each in steps if each.step_count],
            snapshots=sum(isinstance(each, feed.Snapshot) for each in self._events),
        )

    async def _play_round(self, round_: int) -> None:
        while (await as_host(self._fleet, lambda host: host.info(self._id))).round < round_:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_S)
        async with asyncio.TaskGroup() as agents:
            for number, name in enumerate(self._tokens):
                agents.create_task(self._play_drops(name, round_, self._shape.steps_of(number, round_)))
        if round_ % 2 == 0:
            await asyncio.gather(self._close(round_), self._faults.strike_at_a_close())

    async def _close(self, round_: int) -> None:
        try:
            await as_host(self._fleet, lambda host: host.close_round(self._id, round_))
        except ArenaError as refusal:
            # An earlier try, whose answer was lost, has closed it.
            if refusal.code != "CONFLICT":
                raise

    async def _play_drops(self, name: str, round_: int, steps: int) -> None:
        async with AsyncClient(f"http://127.0.0.1:{self._fleet.players.port}") as client:
            for drop in range(1, self._shape.drops + 1):
                result = await _patiently(client, self._id, self._tokens[name], drop)
                for _ in range(steps):
                    await self._faults.turn()
                    result = await client.step(choose(name, result.observation))
                    told = result.observation
                    self._answers[name, round_, drop, told["step_count"]] = result.reward, told["tables"]
                    self._faults.answered()

    async def _watch(self) -> Standings:
        async with aclosing(follow(f"http://127.0.0.1:{self._fleet.spectators.port}", self._id)) as events:
            self._events.append(snapshot := await anext(events))
            assert isinstance(snapshot, feed.Snapshot)
            spectator = Spectator(snapshot)
            self._watching.set()
            while not spectator.has_ended:
                self._events.append(await anext(events))
                spectator.hear(self._events[-1])
        return spectator.standings


async def _patiently(client: AsyncClient, tournament: str, token: str, drop: int) -> StepResult:
    """A client that has never reached its server gives up within seconds."""
    while True:
        try:
            return await client.reset(tournament=tournament, token=token, drop=drop)
        except ArenaError as refusal:
            if refusal.code not in PASSING:
                raise


def choose(name: str, observation: Observation) -> Action:
    """The random agent's choice, with dice of the entrant's own, and one step of SQL. It never submits."""
    if observation["step_count"] == _STEPS_BEFORE_SQL:
        table = observation["tables"][0]["name"]
        return {"op": "sql", "query": f"DELETE FROM {table} WHERE _row = {len(name)}"}
    choices = (random(observation | {"fingerprint": f"{name}:{throw}"}) for throw in count())
    return next(action for action in choices if action["op"] != "submit")


async def as_host(fleet: Fleet, call: Callable[[Host], T]) -> T:
    def attempt(port: int | None) -> T:
        with Host(f"http://127.0.0.1:{port}", HOST_TOKEN, timeout=60) as host:
            return call(host)

    while True:
        try:
            return await asyncio.to_thread(attempt, (await fleet.serving(1))[0].port)
        except ArenaError as refusal:
            if refusal.code not in PASSING:
                raise
        await asyncio.sleep(_POLL_S)
