"""A round's hosted runs: a stream of the unfinished, with a consumer group, and what came of the rest."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from arena.store import keys, scripts
from arena.store.keys import RunKeys
from arena.store.redis.client import Argument, Connection
from arena.tournament.plan import EpisodeId
from arena.wire.hosted import RunRecord

LEASE_S = 30
_QUEUED_AT_ONCE = 1000


class Run(Struct, frozen=True):
    """An unfinished run. `entry` is its id in its round's stream."""

    tournament: str
    entry: str
    episode: EpisodeId

    @property
    def id(self) -> str:
        return f"{self.tournament}.{self.episode.round}.{self.entry}"

    @property
    def keys(self) -> RunKeys:
        return keys.TournamentKeys(self.tournament).runs(self.episode.round)


class Lease(Struct, frozen=True):
    runner: str
    takes: int
    until_ms: float


class Outcome(Struct, frozen=True):
    record: RunRecord
    cause: str


class RunStore:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def queue(self, tournament: str, round_: int, episodes: Sequence[EpisodeId], acts: int = 0) -> None:
        """Queue those that never were. Pass `acts` if they are all that so long a history calls for."""
        its = keys.TournamentKeys(tournament)
        script_keys = [its.plan, its.runs(round_).queue, its.runs(round_).queued]
        for start in range(0, len(episodes), _QUEUED_AT_ONCE):
            arguments: list[Argument] = []
            for each in episodes[start : start + _QUEUED_AT_ONCE]:
                arguments += _drop_field(each), each.attempt, msgspec.json.encode(each)
            await self._redis.run(scripts.QUEUE_RUNS, script_keys, "", *arguments)
        if acts:
            await self._redis.run(scripts.QUEUE_RUNS, script_keys, acts)

    async def is_queued_for(self, tournament: str, round_: int, acts: int) -> bool:
        stored = await self._redis.call("HGET", _keys(tournament, round_).queued, "acts")
        return int(stored or 0) >= acts

    async def count_unfinished(self, tournament: str, round_: int) -> int:
        return int(await self._redis.call("XLEN", _keys(tournament, round_).queue))

    async def unfinished(self, tournament: str, round_: int) -> dict[EpisodeId, Lease | None]:
        its = _keys(tournament, round_)
        entries = await self._redis.call("XRANGE", its.queue, "-", "+")
        leases = await self._redis.call("HGETALL", its.leases)
        return {
            _decode_episode(fields[b"event"]): _decode_lease(leases.get(entry, b"null"))
            for entry, fields in entries
        }

    async def latest_queued(
        self, tournament: str, round_: int, entrant: int | None = None
    ) -> list[EpisodeId]:
        """For each drop, the last attempt that was queued, of everyone or of one `entrant`."""
        stored = await self._redis.call("HGETALL", _keys(tournament, round_).queued)
        stored.pop(b"acts", None)
        episodes = []
        for field, attempt in stored.items():
            number, drop = map(int, field.split(b":"))
            if entrant in (None, number):
                episodes.append(EpisodeId(round_, drop, number, int(attempt)))
        return sorted(episodes)

    async def take(self, tournament: str, round_: int, runner: str) -> Run | None:
        """Lease a run for `LEASE_S` seconds. One whose lease has lapsed goes first."""
        its = _keys(tournament, round_)
        taken = await self._redis.run(scripts.TAKE_RUN, [its.queue, its.leases], runner, LEASE_S * 1000)
        return Run(tournament, taken[0].decode(), _decode_episode(taken[1])) if taken else None

    async def find(self, run_id: str) -> Run | None:
        """None if it is finished, or there never was one."""
        tournament, round_, entry = run_id.split(".")
        found = await self._redis.call("XRANGE", _keys(tournament, int(round_)).queue, entry, entry)
        return Run(tournament, entry, _decode_episode(found[0][1][b"event"])) if found else None

    async def renew(self, run: Run) -> bool:
        return bool(await self._redis.run(scripts.RENEW_RUN, [run.keys.leases], run.entry, LEASE_S * 1000))

    async def report(self, run: Run, outcome: Outcome, edits: bytes, output: str) -> bool:
        """Keep a run's outcome and its encoded edits, unless it has one. Returns whether this one stands."""
        its, encoded = run.keys, msgspec.json.encode(outcome)
        script_keys = [keys.TournamentKeys(run.tournament).plan, its.outcomes, its.edits, its.outputs]
        fields = _field(run.episode), _drop_field(run.episode)
        return bool(
            await self._redis.run(scripts.REPORT_RUN, script_keys, *fields, encoded, edits, output) == encoded
        )

    async def correct(self, run: Run, outcome: Outcome) -> None:
        script_keys = [keys.TournamentKeys(run.tournament).plan, run.keys.outcomes]
        await self._redis.run(
            scripts.SET_FIELD, script_keys, _field(run.episode), msgspec.json.encode(outcome)
        )

    async def outcome(self, tournament: str, episode: EpisodeId) -> Outcome | None:
        stored = await self._redis.call("HGET", _keys(tournament, episode.round).outcomes, _field(episode))
        return None if stored is None else msgspec.json.decode(stored, type=Outcome)

    async def output(self, tournament: str, episode: EpisodeId) -> str:
        """Of the last attempt at the drop to have been reported."""
        key = _keys(tournament, episode.round).outputs
        return str((await self._redis.call("HGET", key, _drop_field(episode)) or b"").decode())

    async def edits(self, run: Run) -> bytes | None:
        """What was reported, still encoded. None before the report, and once the run is finished."""
        edits: bytes | None = await self._redis.call("HGET", run.keys.edits, _field(run.episode))
        return edits

    async def finish(self, run: Run) -> None:
        await self._remove(run, "finished")

    async def withdraw(self, run: Run) -> None:
        """Take it off the queue, to which it may be added again."""
        await self._remove(run, "withdrawn")

    async def _remove(self, run: Run, how: str) -> None:
        script_keys = [run.keys.queue, run.keys.leases, run.keys.queued, run.keys.edits]
        fields = _field(run.episode), _drop_field(run.episode)
        await self._redis.run(scripts.REMOVE_RUN, script_keys, run.entry, *fields, how)


_decode_episode = msgspec.json.Decoder(EpisodeId).decode
_decode_lease = msgspec.json.Decoder(Lease | None).decode


def _keys(tournament: str, round_: int) -> RunKeys:
    return keys.TournamentKeys(tournament).runs(round_)


def _field(episode: EpisodeId) -> str:
    return keys.episode_field(episode.entrant, episode.drop, episode.attempt)


def _drop_field(episode: EpisodeId) -> str:
    return keys.episode_field(episode.entrant, episode.drop)
