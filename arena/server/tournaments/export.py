"""The record of a tournament that has ended, a piece at a time, so that the worker keeps serving."""

import asyncio
from collections.abc import AsyncIterator

import msgspec

from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.standings import Boards
from arena.store.tournaments import Look
from arena.tournament.amendments import amended
from arena.tournament.export import EXPORT_FORMAT, Head, checksum, digest_of_json
from arena.tournament.plan import Plan, Slot, slots
from arena.wire.export import DropSeed, EpisodeRecord, Seeds


class _Origin(msgspec.Struct):
    seed: str
    fingerprint: str


async def seeds(repository: TournamentRepository, plan: Plan) -> Seeds:
    drops = [
        await asyncio.to_thread(_seed, plan, slot, await repository.store.drop(plan.id, slot))
        for slot in slots(plan.rounds)
    ]
    return Seeds(commitment=plan.commitment, salt=plan.salt, rounds=plan.rounds, drops=drops)


async def episodes(repository: TournamentRepository, plan: Plan, look: Look) -> AsyncIterator[bytes]:
    """Each `EpisodeRecord`, encoded, by round, drop and entrant. `look` has the progress."""
    state = look.state
    names = [entrant.name for entrant in await repository.store.entrants(plan.id)]
    amendments = await repository.store.amendments(plan.id, len(state.amendments))
    cancelled = await repository.unfinished(
        plan, (each for each in look.progress if each.round > state.closed)
    )
    first = amended([*cancelled, *await repository.results(plan, range(1, state.round + 1))], ())
    pairs = zip(first, amended(first, amendments), strict=True)
    for old, new in sorted(pairs, key=lambda pair: (pair[0].round, pair[0].drop, pair[0].entrant)):
        name, slot = names[new.entrant - 1], (new.round, new.drop)
        record = EpisodeRecord(
            entrant=new.entrant,
            name=name,
            round=new.round,
            drop=new.drop,
            counts=state.counts(name, slot),
            grade=new.grade,
            first_grade=None if new is old else old.grade,
            steps=await repository.entries(plan, new.entrant, slot) or [],
        )
        yield await asyncio.to_thread(msgspec.json.encode, record)


async def head(repository: TournamentRepository, boards: Boards, plan: Plan, look: Look) -> Head:
    store = repository.store
    return Head(
        format=EXPORT_FORMAT,
        engines=await store.engines(plan.id),
        plan=msgspec.json.decode(await store.stored_plan(plan.id)),
        phase=look.state.phase,
        entrants=[entrant.name for entrant in await store.entrants(plan.id)],
        history=await store.history(plan.id, look.acts),
        amendments=await store.amendments(plan.id, len(look.state.amendments)),
        standings=await boards.for_host(plan, look.state, look.progress),
    )


async def pieces(
    repository: TournamentRepository, plan: Plan, look: Look, opening: Head
) -> AsyncIterator[bytes]:
    """All of it is as of `look`, so an amendment made during the download is wholly left out."""
    encoded = await asyncio.to_thread(msgspec.json.encode, opening)
    yield encoded.removesuffix(b"}")
    drops = (await repository.store.drop(plan.id, slot) for slot in slots(plan.rounds))
    digests: dict[str, list[str]] = {"drops": [], "episodes": []}
    for key, items in (("drops", drops), ("episodes", episodes(repository, plan, look))):
        yield f',\n"{key}":['.encode()
        async for item in items:
            yield (b",\n" if digests[key] else b"\n") + item
            digests[key].append(await asyncio.to_thread(digest_of_json, item))
        yield b"]"
    total = await asyncio.to_thread(lambda: checksum(msgspec.json.decode(encoded), **digests))
    yield f',\n"checksum":"{total}"}}\n'.encode()


def _seed(plan: Plan, slot: Slot, stored: bytes) -> DropSeed:
    origin = msgspec.json.decode(stored, type=_Origin)
    return DropSeed(
        round=slot[0],
        drop=slot[1],
        task=plan.round(slot[0]).task,
        seed=origin.seed,
        fingerprint=origin.fingerprint,
        digest=digest_of_json(stored),
    )
