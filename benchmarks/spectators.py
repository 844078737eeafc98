"""A round that many watch: how long a step takes to reach their screens."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Collection

import msgspec
import uvloop

from arena.client.host import Host
from arena.wire.feed import FeedEvent, Progressed, Snapshot
from benchmarks import servers
from benchmarks.figures import Figure, percentile
from benchmarks.servers import HOST_TOKEN, Server
from benchmarks.sockets import Socket
from benchmarks.workload import (
    STEP_FRAMES,
    TASK,
    InvalidRun,
    require_effect,
    require_observation,
    reset_frame,
)

SPECTATORS = 2_000
AGENTS = 50
PACE_S = 1.0
PATIENCE_S = 20.0
# Every spectator reads its socket. Decoding for all of them would time the load generator instead.
TIMED_ONE_IN = 20

_read_event = msgspec.json.Decoder(FeedEvent).decode


class Screen:
    """When one spectator first saw each step of each agent. A later step shows the earlier ones too."""

    def __init__(self) -> None:
        self.seen: dict[str, list[float]] = defaultdict(list)
        self.has_snapshot = False

    def show(self, message: bytes) -> None:
        event, now = _read_event(message), time.perf_counter()
        self.has_snapshot |= isinstance(event, Snapshot)
        shown = event.progress if isinstance(event, Snapshot) else []
        for each in [event.progress] if isinstance(event, Progressed) else shown:
            self.seen[each.name] += [now] * (each.step_count - len(self.seen[each.name]))

    def steps(self) -> int:
        return sum(map(len, self.seen.values()))


def measure(scale: float) -> list[Figure]:
    with servers.arena() as server, Host(server.url, HOST_TOKEN) as host:
        tournament = host.create("Benchmark", [{"task": TASK}]).id
        # One entrant stays away, so that the round is open to the end.
        _, *agents = host.invite_all(tournament, [f"agent-{number}" for number in range(AGENTS + 1)])
        host.start(tournament)
        tokens = {agent.name: agent.token for agent in agents}
        return uvloop.run(_watch(server, tournament, tokens, max(1, int(SPECTATORS * scale))))


async def _watch(server: Server, tournament: str, tokens: dict[str, str], spectators: int) -> list[Figure]:
    screens = {number: Screen() for number in range(0, spectators, TIMED_ONE_IN)}
    listeners = [screens[number].show if number in screens else _ignore for number in range(spectators)]
    path, cpu = f"/tournaments/{tournament}/feed", server.cpu_seconds()
    sockets = await asyncio.gather(*(Socket(each).open(server.port, path) for each in listeners))
    await _until_shown(screens.values(), lambda screen: screen.has_snapshot, "its snapshot")
    arriving = server.cpu_seconds() - cpu
    start, cpu, own_cpu = time.perf_counter() + 1, server.cpu_seconds(), time.process_time()
    due = {
        name: [start + (step + number / len(tokens)) * PACE_S for step in range(len(STEP_FRAMES))]
        for number, name in enumerate(tokens)
    }
    played = await asyncio.gather(*(_play(server, tournament, tokens[name], due[name]) for name in tokens))
    replies = [delay for delays in played for delay in delays]
    steps = len(tokens) * len(STEP_FRAMES)
    await _until_shown(screens.values(), lambda screen: screen.steps() >= steps, "every step")
    if any(socket.closed for socket in sockets):
        raise InvalidRun("The server dropped a spectator.")
    seconds = time.perf_counter() - start
    delays = [
        seen - sent
        for screen in screens.values()
        for name in tokens
        for sent, seen in zip(due[name], screen.seen[name], strict=True)
    ]
    title = f"{spectators:,} spectators of {len(tokens)} agents"
    return [
        Figure(f"{title}: server CPU when all connect at once", arriving, "s"),
        Figure(f"{title}: median from step to screen", percentile(delays, 0.5) * 1e3, "ms"),
        Figure(f"{title}: p99 from step to screen", percentile(delays, 0.99) * 1e3, "ms", 500, 100),
        Figure(f"{title}: p99 from step to its reply", percentile(replies, 0.99) * 1e3, "ms"),
        Figure(f"{title}: server CPU", (server.cpu_seconds() - cpu) / seconds, "cores"),
        Figure(f"{title}: load generator CPU", (time.process_time() - own_cpu) / seconds, "cores"),
    ]


async def _until_shown(screens: Collection[Screen], has_it: Callable[[Screen], bool], what: str) -> None:
    give_up = time.perf_counter() + PATIENCE_S
    while not all(map(has_it, screens)):
        if time.perf_counter() > give_up:
            raise InvalidRun(f"A spectator had not seen {what} after {PATIENCE_S:g} s of waiting.")
        await asyncio.sleep(0.05)


async def _play(server: Server, tournament: str, token: str, due: list[float]) -> list[float]:
    """How long after it was due each step was answered."""
    socket, delays = await Socket().open(server.port), []
    require_observation(await socket.ask(reset_frame(tournament=tournament, token=token)))
    for step, moment in enumerate(due):
        await asyncio.sleep(moment - time.perf_counter())
        require_effect(step, await socket.ask(STEP_FRAMES[step]))
        delays.append(time.perf_counter() - moment)
    socket.close()
    return delays


def _ignore(message: bytes) -> None:
    pass
