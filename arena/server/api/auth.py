"""Who is the host, an entrant or a runner, and what others may see."""

from arena.server.api.bodies import Call
from arena.server.tokens import matches
from arena.store.tournaments import Look
from arena.tournament.plan import Plan
from arena.tournament.state import Entrant
from arena.wire.errors import ArenaError


def is_host(call: Call) -> bool:
    return matches(call.caller.bearer, call.services.settings.host_token_hash)


def require_host(call: Call) -> None:
    if not is_host(call):
        raise ArenaError(
            "This is for the host: send `Authorization: Bearer` with the host token.", "UNAUTHORIZED"
        )


async def require_entrant(call: Call, plan: Plan) -> tuple[Entrant, Look]:
    """The entrant whose token is the bearer, and the tournament as it stands."""
    if not call.caller.bearer:
        raise ArenaError("Send your entrant's token as `Authorization: Bearer`.", "UNAUTHORIZED")
    async with call.services.limiter.charging_secret(call.caller, call.caller.bearer):
        _, entrant, look = await call.services.tournament_play.authenticate(plan.id, call.caller.bearer)
    return entrant, look


async def require_runner(call: Call) -> None:
    if is_host(call):
        return
    async with call.services.limiter.charging_secret(call.caller, call.caller.bearer):
        hashes = await call.services.runner_tokens.hashes()
        if not any(matches(call.caller.bearer, each) for each in hashes.values()):
            raise ArenaError(
                "This is for runners: send `Authorization: Bearer` with a runner token or the host token.",
                "UNAUTHORIZED",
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
