"""The record of a tournament that has ended, a piece at a time, so that the worker keeps serving."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import partial

import msgspec
from msgspec.structs import asdict

from arena.server.tournaments.repository import TournamentRepository, renamed_meanwhile
from arena.server.tournaments.standings import Boards
from arena.store.tournaments import Look
from arena.tournament.amendments import amended
from arena.tournament.export import Head, checksum, digest_of_json, episode_digest, export_format, name_hashes
from arena.tournament.leaderboard import warmups_opened
from arena.tournament.plan import Plan, Slot, slots
from arena.tournament.standings import EpisodeResult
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


async def episodes(
    repository: TournamentRepository, plan: Plan, look: Look, names: Sequence[str]
) -> AsyncIterator[bytes]:
    """Each `EpisodeRecord`, encoded, by round, drop, entrant and attempt. `look` has the progress."""
    state = look.state
    amendments = await repository.store.amendments(plan.id, len(state.amendments))
    recorded = await repository.results(plan, range(1, state.round + 1))
    first = amended([*await _cancelled(repository, plan, look), *recorded], ())
    pairs = zip(first, amended(first, amendments), strict=True)
    for old, new in sorted(pairs, key=lambda pair: pair[0].episode):
        name = names[new.entrant - 1]
        is_hosted = plan.round(new.round).is_hand_in
        outcome = await repository.runs.outcome(plan.id, new.episode) if is_hosted else None
        record = EpisodeRecord(
            name=name,
            counts=state.counts(plan, name, new.episode.slot),
            grade=new.grade,
            first_grade=None if new is old else old.grade,
            steps=await repository.entries(plan, new.episode) or [],
            started_at=await repository.episodes.started_at(plan.id, new.episode),
            run=outcome.record if outcome else None,
            **asdict(new.episode),
        )
        yield await asyncio.to_thread(msgspec.json.encode, record)


async def head(repository: TournamentRepository, boards: Boards, plan: Plan, look: Look) -> Head:
    store, state = repository.store, look.state
    entrants = await store.entrants(plan.id)
    leaderboard = None
    if warmups := warmups_opened(plan, state):
        leaderboard = await boards.leaderboard(plan, state, warmups, await _cancelled(repository, plan, look))
    found = Head(
        format=export_format(plan),
        engines=await store.engines(plan.id),
        plan=msgspec.json.decode(await store.stored_plan(plan.id)),
        phase=state.phase,
        entrants=[entrant.name for entrant in entrants],
        history=await store.history(plan.id, look.acts),
        amendments=await store.amendments(plan.id, len(state.amendments)),
        standings=await boards.for_host(plan, state, look.progress),
        name_hashes=name_hashes(plan, entrants),
        leaderboard=leaderboard,
    )
    if (await store.look(plan.id)).state.renamings != state.renamings:
        raise renamed_meanwhile()
    return found


async def pieces(
    repository: TournamentRepository, plan: Plan, look: Look, opening: Head
) -> AsyncIterator[bytes]:
    """All of it is as of `look`, so an amendment made during the download is wholly left out."""
    encoded = await asyncio.to_thread(msgspec.json.encode, opening)
    yield encoded.removesuffix(b"}")
    drops = (await repository.store.drop(plan.id, slot) for slot in slots(plan.rounds))
    digests: dict[str, list[str]] = {"drops": [], "episodes": []}
    played = episodes(repository, plan, look, opening.entrants)
    of_episode = partial(episode_digest, format_=opening.format)
    for key, items, digest_of in (("drops", drops, digest_of_json), ("episodes", played, of_episode)):
        yield f',\n"{key}":['.encode()
        async for item in items:
            yield (b",\n" if digests[key] else b"\n") + item
            digests[key].append(await asyncio.to_thread(digest_of, item))
        yield b"]"
    # Raises if it was deleted meanwhile, so that half an export never gets a checksum.
    await repository.store.look(plan.id)
    total = await asyncio.to_thread(lambda: checksum(msgspec.json.decode(encoded), **digests))
    yield f',\n"checksum":"{total}"}}\n'.encode()


async def _cancelled(repository: TournamentRepository, plan: Plan, look: Look) -> list[EpisodeResult]:
    """The episodes that a cancellation cut short. No round's end has recorded them."""
    return await repository.unfinished(
        plan, [each for each in look.progress if each.round > look.state.closed]
    )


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
