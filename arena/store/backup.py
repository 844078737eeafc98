"""Copying all that is stored, while play goes on, and putting it back."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from arena.store import backup_file, keys, uploads
from arena.store.backup_file import StoredKey
from arena.store.programs import decode_versions
from arena.store.redis.client import Connection
from arena.store.scripts import Script
from arena.store.series import SeriesStore
from arena.store.tournaments import Tournaments
from arena.tournament.plan import EpisodeId, Plan, slots
from arena.tournament.series import Series
from arena.tournament.state import Entrant, State
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress

T = TypeVar("T")

_READ, _WRITE = Script("read_keys"), Script("write_key")
_AT_ONCE = 100


async def back_up(redis: Connection, file: Path) -> Counter[str]:
    """Each tournament and each practice episode is as it was at one instant. Returns what was copied."""
    copied: Counter[str] = Counter()
    with backup_file.writing(file) as write:
        async for stored in _everything(redis):
            write(stored)
            copied[_kind_of(stored.key)] += 1
    return copied


async def restore(redis: Connection, file: Path) -> Counter[str]:
    """Nothing is written unless the whole file can be read and Redis has none of its keys."""
    for batch in _batches(stored.key for stored in backup_file.read(file)):
        taken = await asyncio.gather(*(redis.call("EXISTS", key) for key in batch))
        if any(taken):
            raise ArenaError(
                f"Redis at {redis.address} already holds {batch[taken.index(1)]}. "
                "Nothing is overwritten: restore into an empty Redis or a new --data-dir.",
                "CONFLICT",
            )
    restored: Counter[str] = Counter()
    plans: list[StoredKey] = []
    for many in _batches(backup_file.read(file)):
        restored.update(_kind_of(each.key) for each in many)
        plans += [each for each in many if keys.is_plan(each.key)]
        await asyncio.gather(*(_write(redis, each) for each in many if not keys.is_plan(each.key)))
        for head in (each for each in many if keys.is_series_head(each.key)):
            await SeriesStore(redis).enlist(msgspec.json.decode(head.items[0], type=Series).id)
    for plan in plans:
        await _publish(redis, plan)
    return restored


async def _publish(redis: Connection, stored: StoredKey) -> None:
    """Its plan makes a tournament visible, so that comes once all the rest is in."""
    plan, store = msgspec.json.decode(stored.items[0], type=Plan), Tournaments(redis)
    await _write(redis, stored)
    await store.set_unfinished(plan.id, True)
    await store.enlist(plan)


async def _everything(redis: Connection) -> AsyncIterator[StoredKey]:
    store = Tournaments(redis)
    for tournament in await store.every():
        async for stored in _tournament(redis, tournament):
            yield stored
    # After its tournaments, so that none of them is ahead of its series.
    for series in await SeriesStore(redis).every():
        for stored in await _read(redis, keys.SeriesKeys(series).every()):
            yield stored
    for pattern in keys.OF_PRACTICE:
        for names in _batches({name async for page in redis.scan(pattern) for name in page}):
            for stored in await _read_each(redis, names):
                yield stored
    for stored in await _read(redis, [keys.RUNNER_TOKENS]):
        yield stored
    # Last, so that it has the task of every episode above.
    for stored in await _read(redis, [uploads.KEY]):
        yield stored


async def _tournament(redis: Connection, tournament: str) -> AsyncIterator[StoredKey]:
    """One script reads all that changes but the logs. Those only grow, and are cut back to that instant."""
    its = keys.TournamentKeys(tournament)
    stored_plan = await redis.call("GET", its.plan)
    if stored_plan is None:
        return
    plan = msgspec.json.decode(stored_plan, type=Plan)
    instant = {each.key: each for each in await _read(redis, its.all_but_drops_and_logs(len(plan.rounds)))}
    for stored in instant.values():
        yield stored
    async for stored in _archives(redis, plan, instant):
        yield stored
    for slot in slots(plan.rounds):
        for stored in await _read(redis, [its.drop(slot)]):
            yield stored
    for logs in _batches((lengths := dict(_log_lengths(plan, instant))).keys()):
        for stored in await _read_each(redis, logs):
            yield replace(stored, items=stored.items[: lengths[stored.key]])
    if not await redis.call("EXISTS", its.plan):
        raise ArenaError(f"Tournament {tournament} was deleted while it was being copied. Back up again.")


async def _archives(redis: Connection, plan: Plan, instant: dict[str, StoredKey]) -> AsyncIterator[StoredKey]:
    """The programs that there were at that instant. They are too large to be read with the rest."""
    its = keys.TournamentKeys(plan.id)
    for entrant, versions in decode_versions(_fields(instant.get(its.programs))).items():
        archives = await _read(redis, [its.archives(entrant)])
        hashes = {each.hash.encode() for each in (versions.latest, versions.before) if each}
        if not archives or not hashes <= _fields(archives[0]).keys():
            raise ArenaError(f"A program in {plan.id} was replaced while it was being copied. Back up again.")
        yield archives[0]


def _log_lengths(plan: Plan, instant: dict[str, StoredKey]) -> Iterator[tuple[str, int | None]]:
    """Every log that there may have been at that instant, and its length unless it had ended."""
    its = keys.TournamentKeys(plan.id)
    state = msgspec.json.decode(_fields(instant.get(its.state)).get(b"document", b"{}"), type=State)
    entrants = [
        msgspec.json.decode(each, type=Entrant) for each in _fields(instant.get(its.entrants)).values()
    ]
    numbers = {each.name: each.number for each in entrants}
    for round_, drop in slots(plan.rounds[: max(0, state.round - 1)]):
        for number in numbers.values():
            yield its.log(EpisodeId(round_, drop, number)), None
    for round_ in range(1, state.round + 1):
        for field, count in _fields(instant.get(its.attempts(round_))).items():
            number, drop = map(int, field.split(b":"))
            for attempt in range(1, int(count) + 1):
                yield its.log(EpisodeId(round_, drop, number, attempt)), None
    # Last, since the length that is given last stands.
    for document in _fields(instant.get(its.progress)).values():
        progress = msgspec.json.decode(document, type=Progress)
        episode = EpisodeId(progress.round, progress.drop, numbers[progress.name], progress.attempt)
        yield its.log(episode), 1 + progress.step_count


def _fields(stored: StoredKey | None) -> dict[bytes, bytes]:
    return dict(zip(stored.items[::2], stored.items[1::2], strict=True)) if stored else {}


async def _read(redis: Connection, names: Sequence[str]) -> list[StoredKey]:
    """Those of some keys of one slot that exist."""
    return [
        StoredKey(name, kind.decode(), None if lifetime_ms < 0 else max(1, lifetime_ms), items)
        for name, (kind, lifetime_ms, items) in zip(names, await redis.run(_READ, names), strict=True)
        if kind != b"none"
    ]


async def _read_each(redis: Connection, names: Sequence[str]) -> list[StoredKey]:
    return [
        each for found in await asyncio.gather(*(_read(redis, [name]) for name in names)) for each in found
    ]


async def _write(redis: Connection, stored: StoredKey) -> None:
    await redis.run(_WRITE, [stored.key], stored.kind, stored.lifetime_ms or 0, *stored.items)


def _kind_of(key: str) -> str:
    if keys.is_plan(key):
        return "tournaments"
    return "episodes" if keys.is_log(key) else "other keys"


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _AT_ONCE)):
        yield batch
