"""Letting entrants in and changing them: in one tournament, or in all of its series."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arena.server.tokens import derived_token, join_code_hash, matches, new_token
from arena.server.tournaments.director import Director
from arena.server.tournaments.series import SeriesService
from arena.store.keys import secret_hash
from arena.store.tournaments import Look, Tournaments
from arena.tournament import entrants
from arena.tournament.entrants import Person, person_of
from arena.tournament.names import anonymous_name
from arena.tournament.plan import Plan
from arena.tournament.roster import rows_of
from arena.tournament.series import Series, add_members, update_member
from arena.tournament.state import Entrant, Move, State
from arena.wire.errors import ArenaError
from arena.wire.hosting import Invitation, Roster


class Entrants:
    """Every method raises `ArenaError` for a refusal, such as a name that is taken or unknown."""

    def __init__(self, store: Tournaments, director: Director, series: SeriesService) -> None:
        self._store = store
        self._director = director
        self._series = series

    async def invite(self, plan: Plan, roster: Roster) -> list[Invitation]:
        """Add all the entrants of a roster, or none, and return their tokens."""
        invitations = [Invitation(name, new_token("entrant")) for name in roster.names]
        newcomers = [
            Person(each.name, secret_hash(each.token), columns)
            for each, columns in zip(invitations, rows_of(roster), strict=True)
        ]
        await self._enrol(plan, newcomers, code=None)
        return invitations

    async def join(self, plan: Plan, code: str, name: str, request_id: str | None = None) -> str:
        """Add an entrant who has the join code, and return its token.

        A repeat with the same name and `request_id` gets the same token, even once the code has stopped
        working, so a caller whose reply was lost can ask again.
        """
        token = derived_token("entrant", plan.id, name, request_id) if request_id else new_token("entrant")
        try:
            await self._enrol(plan, [Person(name, secret_hash(token))], code)
        except ArenaError:
            holder = await self._store.entrant_with(plan.id, token)
            if holder is None or not matches(token, holder.token_hash):
                raise
        return token

    async def replace_token(self, plan: Plan, name: str) -> Invitation:
        token = new_token("entrant")
        old = await self._update(plan, name, lambda person: replace(person, token_hash=secret_hash(token)))
        return Invitation(old.name, token)

    async def rename(self, plan: Plan, name: str, new_name: str) -> None:
        await self._update(plan, name, lambda person: replace(person, name=new_name))

    async def erase_name(self, plan: Plan, name: str) -> str:
        """Erase an entrant's name and roster row, and return what it is called instead."""
        new_name = anonymous_name()
        await self._update(plan, name, lambda person: replace(person, name=new_name, columns={}))
        return new_name

    async def rule_on(self, plan: Plan, name: str, decide: Callable[[Look, Entrant], Move]) -> Move:
        """Make a move about the entrant with this name, in this tournament alone."""

        async def decide_for_entrant(look: Look) -> Move:
            return decide(look, await self._store.entrant_named(plan.id, name))

        return await self._director.make_after_reading(plan, decide_for_entrant)

    async def _enrol(self, plan: Plan, newcomers: Sequence[Person], code: str | None) -> None:
        def require_admission(state: State) -> None:
            entrants.require_not_ended(state)
            if code is not None:
                entrants.require_join_code(plan, state, join_code_hash(code))

        def decide(look: Look) -> Move:
            require_admission(look.state)
            return entrants.enrol(look.state, newcomers, look.now)

        if plan.series is None:
            await self._director.make(plan, decide)
            return
        require_admission((await self._store.look(plan.id)).state)
        joined_by_code = None if code is None else plan.id
        await self._series.change(plan.series, lambda series: add_members(series, newcomers, joined_by_code))

    async def _update(self, plan: Plan, name: str, change: Callable[[Person], Person]) -> Entrant:
        """Returns the entrant as it was."""
        old = await self._store.entrant_named(plan.id, name)

        def in_tournament(look: Look, entrant: Entrant) -> Move:
            return entrants.update(look.state, [(entrant, change(person_of(entrant)))], look.now)

        def in_series(series: Series) -> Series:
            assert old.member is not None
            return update_member(series, change(series.members[old.member - 1].person))

        if plan.series is None:
            await self.rule_on(plan, name, in_tournament)
        else:
            await self._series.change(plan.series, in_series)
        return old
