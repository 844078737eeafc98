"""Letting entrants in to their tournament episodes."""

import hmac
import re

from arena.server.play.live_episode import Seat, no_episode
from arena.server.play.tournament_log import ContestLedger, paused, require_standing
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository
from arena.store import keys
from arena.store.tournaments import Look
from arena.tournament.plan import Plan
from arena.tournament.state import Entrant
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset

EPISODE_KEY = re.compile(r"t\.([0-9a-f]{12})\.([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})\.[0-9a-f]{32}")


class Contest:
    def __init__(self, repository: TournamentRepository, director: Director) -> None:
        self.repository = repository
        self.director = director
        self._store = repository.store

    async def enter(self, reset: Reset) -> Seat:
        """Deal an entrant its drop, or hand back the episode that it has already begun on it."""
        plan, entrant, look = await self._admit(reset)
        slot = look.state.round, await self._choose_drop(plan, entrant, look, reset.drop)
        ledger = ContestLedger(self.repository, self.director, plan, entrant, slot)
        episode = await self.repository.episode(plan, entrant.number, slot)
        if episode is None:
            episode = await self.repository.dealt(plan, slot)
            if await ledger.append(episode, None) == "closed":
                raise ArenaError(f"Round {slot[0]} has just stopped. Ask again shortly.", "NO_OPEN_DROP")
        return ledger.seat(episode, look)

    async def resume(self, key: str) -> Seat:
        parts = EPISODE_KEY.fullmatch(key)
        entrant = parts and await self._store.entrant(parts[1], int(parts[2]))
        if not parts or not entrant:
            raise no_episode()
        plan, slot = await self.repository.plan(parts[1]), (int(parts[3]), int(parts[4]))
        ledger = ContestLedger(self.repository, self.director, plan, entrant, slot)
        if not hmac.compare_digest(key, ledger.episode_key):
            raise ArenaError(
                "That key opens no episode. A new token ends the old keys; reset with the token.",
                "NO_EPISODE",
            )
        look = await self._store.look(plan.id)
        require_standing(entrant, entrant.token_hash, look.state)
        episode = await self.repository.episode(plan, entrant.number, slot)
        if episode is None:
            raise no_episode()
        return ledger.seat(episode, look)

    async def _admit(self, reset: Reset) -> tuple[Plan, Entrant, Look]:
        if reset.tournament is None or reset.token is None:
            raise ArenaError("To play in a tournament, send both `tournament` and `token`.", "UNAUTHORIZED")
        try:
            plan = await self.repository.plan(reset.tournament)
        except ArenaError as error:
            raise ArenaError(
                error.message, "UNAUTHORIZED" if error.code == "NOT_FOUND" else error.code
            ) from None
        entrant = await self._store.entrant_with(plan.id, reset.token)
        if entrant is None:
            raise ArenaError("That token belongs to no entrant of this tournament.", "UNAUTHORIZED")
        look = await self._store.look(plan.id)
        require_standing(entrant, keys.secret_hash(reset.token), look.state)
        return plan, entrant, look

    async def _choose_drop(self, plan: Plan, entrant: Entrant, look: Look, wanted: int | None) -> int:
        state = look.state
        if state.has_ended:
            raise ArenaError(f"{state.in_words}.", "TOURNAMENT_OVER")
        if state.phase == "paused":
            raise paused(state.round)
        if state.phase == "waiting":
            raise ArenaError("This tournament has not started. Ask again shortly.", "NO_OPEN_DROP")
        if not state.takes_steps(state.round, look.now):
            raise ArenaError(f"Round {state.round} is closing. Ask again shortly.", "NO_OPEN_DROP")
        drops = plan.round(state.round).drops
        if wanted is not None and wanted > drops:
            raise ArenaError(f"The drops of round {state.round} are numbered from 1 to {drops}.")
        if wanted is not None:
            return wanted
        finished = await self._store.finished_drops(plan.id, entrant.number, state.round, drops)
        if len(finished) == drops:
            raise ArenaError(
                f"You have finished round {state.round}. Ask again once it closes.", "NO_OPEN_DROP"
            )
        return min(set(range(1, drops + 1)) - finished)
