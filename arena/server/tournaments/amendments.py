"""Amending a tournament, or only showing what an amendment would do."""

import asyncio

from msgspec.structs import replace

from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.standings import Boards
from arena.store.tournaments import Look
from arena.tournament import moves
from arena.tournament.amendments import Amendment
from arena.tournament.plan import Plan
from arena.tournament.state import Move
from arena.wire.errors import ArenaError
from arena.wire.hosting import AmendmentSpec, Rejudged


async def rejudge(
    repository: TournamentRepository,
    boards: Boards,
    director: Director,
    plan: Plan,
    spec: AmendmentSpec,
    *,
    apply: bool,
) -> Rejudged:
    """Return the standings before and after an amendment, and with `apply` make it."""
    seen = await repository.store.look(plan.id, progress=True)
    moves.require_amendable(plan, seen.state, spec)
    amendment = Amendment(spec, seen.now)
    if spec.kind == "correct_truth":
        amendment = await _regraded(repository, plan, seen, amendment)
    move = moves.amend(plan, seen.state, amendment)
    before = await boards.for_host(plan, seen.state, seen.progress)
    after = await boards.for_host(plan, move.state, seen.progress, move)

    def decide(look: Look) -> Move:
        if look.state.amendments != seen.state.amendments:
            raise ArenaError("Another amendment was made meanwhile. Preview this one again.", "CONFLICT")
        return moves.amend(plan, look.state, amendment)

    if apply:
        await director.make(plan, decide)
    return Rejudged(applied=apply, before=before, after=after)


async def _regraded(
    repository: TournamentRepository, plan: Plan, seen: Look, amendment: Amendment
) -> Amendment:
    slot = amendment.slot
    earlier = await repository.store.amendments(plan.id, len(seen.state.amendments))
    dealt = await repository.judged(plan, slot, [*earlier, amendment])
    if not await asyncio.to_thread(dealt.drop.has_errors):
        raise ArenaError("With that truth the drop has nothing to repair. Void it instead.")
    episodes = sorted(
        each.episode for each in await repository.results(plan, [slot[0]]) if each.drop == slot[1]
    )
    return replace(
        amendment, results=tuple([await repository.graded(plan, each, dealt) for each in episodes])
    )
