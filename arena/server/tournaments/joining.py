"""Becoming an entrant by a join code, over HTTP and MCP alike."""

from arena.server.api.auth import join_code_hash, new_token
from arena.server.tournaments.director import Director
from arena.store.keys import secret_hash
from arena.tournament import entrants
from arena.tournament.plan import Plan


async def join_by_code(director: Director, plan: Plan, code: str, name: str) -> str:
    """Returns the new entrant's token."""
    token = new_token("entrant")
    code_hash, newcomer = join_code_hash(code), (name, secret_hash(token))
    await director.make(plan, lambda look: entrants.join(plan, look.state, code_hash, newcomer, look.now))
    return token
