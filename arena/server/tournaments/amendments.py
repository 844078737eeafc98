"""Amending a tournament, or only showing what an amendment would do."""

import asyncio

from msgspec.structs import replace

from arena.server.services import Services
from arena.store.tournaments import Look
from arena.tournament import state as moves
from arena.tournament.amendments import Amendment
from arena.tournament.plan import Plan
from arena.wire.errors import ArenaError
from arena.wire.hosting import AmendmentSpec, Rejudged


async def rejudge(arena: Services, plan: Plan, spec: AmendmentSpec, *, apply: bool) -> Rejudged:
    seen = await arena.tournaments.look(plan.id, progress=True)
    moves.require_amendable(plan, seen.state, spec)
    amendment = Amendment(spec, seen.now)
    if spec.kind == "correct_truth":
        amendment = await _regraded(arena, plan, seen, amendment)
    move = moves.amend(plan, seen.state, amendment)
    before = await arena.boards.true(plan, seen.state, seen.progress)
    after = await arena.boards.true(plan, move.state, seen.progress, move)

    def decide(look: Look) -> moves.Move:
        if look.state.amendments != seen.state.amendments:
            raise ArenaError("Another amendment was made meanwhile. Preview this one again.", "CONFLICT")
        return moves.amend(plan, look.state, amendment)

    if apply:
        await arena.director.make(plan, decide)
    return Rejudged(applied=apply, before=before, after=after)


async def _regraded(arena: Services, plan: Plan, seen: Look, amendment: Amendment) -> Amendment:
    repository, slot = arena.repository, amendment.slot
    earlier = await arena.tournaments.amendments(plan.id, len(seen.state.amendments))
    dealt = await repository.judged(plan, slot, [*earlier, amendment])
    if not await asyncio.to_thread(dealt.drop.has_errors):
        raise ArenaError("With that truth the drop has nothing to repair. Void it instead.")
    players = sorted(
        each.entrant for each in await repository.results(plan, [slot[0]]) if each.drop == slot[1]
    )
    return replace(
        amendment, results=tuple([await repository.graded(plan, each, slot, dealt) for each in players])
    )
