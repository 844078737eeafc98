"""Who is the host, and what others may see."""

from arena.server.api.bodies import Call
from arena.server.tokens import matches
from arena.tournament.plan import Plan
from arena.wire.errors import ArenaError


def is_host(call: Call) -> bool:
    return matches(call.caller.bearer, call.services.settings.host_token_hash)


def require_host(call: Call) -> None:
    if not is_host(call):
        raise ArenaError(
            "This is for the host: send `Authorization: Bearer` with the host token.", "UNAUTHORIZED"
        )


async def require_published(call: Call, plan: Plan) -> None:
    """Guard seeds, truths and actions: the host's once play has ended, and anyone's once published."""
    state = (await call.services.tournaments.look(plan.id)).state
    if state.is_published(plan) or (state.has_ended and is_host(call)):
        return
    if state.phase == "cancelled":
        raise ArenaError("This tournament was cancelled, so its record is the host's alone.", "CONFLICT")
    if state.phase != "over":
        raise ArenaError("This is published once the tournament is over and its scores are out.", "CONFLICT")
    require_host(call)
