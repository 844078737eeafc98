"""What Redis holds about a tournament's episodes beside their logs: holders, progress, results and bests."""

import msgspec

from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.tournament.leaderboard import Best
from arena.tournament.plan import EpisodeId, Plan
from arena.tournament.standings import EpisodeResult
from arena.wire.feed import Progress

_decode_progress = msgspec.json.Decoder(Progress).decode
_decode_result = msgspec.json.Decoder(EpisodeResult).decode


class _Header(msgspec.Struct):
    at: float | None = None


class EpisodeStore:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def hold(self, tournament: str, episode: EpisodeId, connection: str) -> None:
        """From now on, of all connections only this one may step in the episode."""
        its = keys.TournamentKeys(tournament)
        await self._redis.run(
            scripts.SET_FIELD, [its.plan, its.holders(episode.round)], _field(episode), connection
        )

    async def holder(self, tournament: str, episode: EpisodeId) -> str | None:
        key = keys.TournamentKeys(tournament).holders(episode.round)
        holder = await self._redis.call("HGET", key, _field(episode))
        return None if holder is None else str(holder.decode())

    async def started_at(self, tournament: str, episode: EpisodeId) -> float | None:
        """None if it has not begun, or began before times were kept."""
        header = await self._redis.call("LINDEX", keys.TournamentKeys(tournament).log(episode), 0)
        return None if header is None else msgspec.json.decode(header, type=_Header).at

    async def progress(self, plan: Plan, entrant: int, round_: int) -> dict[int, Progress]:
        """By drop, how far an entrant has come on those that it has begun. Only the round in play has any."""
        stored = await self._redis.call(
            "HMGET", keys.TournamentKeys(plan.id).progress, *_drop_fields(plan, entrant, round_)
        )
        begun = [_decode_progress(each) for each in stored if each is not None]
        return {each.drop: each for each in begun if each.round == round_}

    async def results(self, tournament: str, round_: int) -> list[bytes]:
        """A round's `EpisodeResult`s, still encoded."""
        return list(await self._redis.call("HVALS", keys.TournamentKeys(tournament).results(round_)))

    async def result(self, tournament: str, episode: EpisodeId) -> EpisodeResult | None:
        key = keys.TournamentKeys(tournament).results(episode.round)
        stored = await self._redis.call("HGET", key, _field(episode))
        return None if stored is None else _decode_result(stored)

    async def record(self, plan: Plan, result: EpisodeResult) -> None:
        """Record the result of an episode that its round's end cut short. The first to do so stands."""
        its = keys.TournamentKeys(plan.id)
        await self._redis.run(
            scripts.RECORD_RESULT,
            [its.plan, its.results(result.round), its.bests(result.round)],
            _field(result.episode),
            msgspec.json.encode(result),
            keys.episode_field(result.entrant, result.drop),
            repr(result.grade.score) if plan.round(result.round).is_warmup else "",
        )

    async def bests(self, plan: Plan, round_: int, entrant: int | None = None) -> list[Best]:
        """For each drop of a warm-up that was begun, by anyone or by one `entrant`."""
        its = keys.TournamentKeys(plan.id)
        fields = None if entrant is None else _drop_fields(plan, entrant, round_)
        # Scores first, so that none is read without the attempt that earned it.
        scores = await self._read_hash(its.bests(round_), fields)
        bests = []
        for field, attempts in (await self._read_hash(its.attempts(round_), fields)).items():
            number, drop = map(int, field.split(":"))
            score = float(scores[field]) if field in scores else None
            bests.append(Best(entrant=number, round=round_, drop=drop, attempts=int(attempts), score=score))
        return bests

    async def _read_hash(self, key: str, fields: list[str] | None) -> dict[str, bytes]:
        if fields is None:
            stored = await self._redis.call("HGETALL", key)
            return {field.decode(): value for field, value in stored.items()}
        values = await self._redis.call("HMGET", key, *fields)
        return {field: value for field, value in zip(fields, values, strict=True) if value is not None}


def _field(episode: EpisodeId) -> str:
    return keys.episode_field(episode.entrant, episode.drop, episode.attempt)


def _drop_fields(plan: Plan, entrant: int, round_: int) -> list[str]:
    return [keys.episode_field(entrant, drop) for drop in range(1, plan.round(round_).drops + 1)]
