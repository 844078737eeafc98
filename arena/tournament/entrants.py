"""The moves that let entrants in, change them and keep them out. Nobody leaves: each has a place for good."""

import hmac
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.tournament.names import name_hash, new_salt, require_distinct, require_name
from arena.tournament.plan import Plan
from arena.tournament.state import MOST_BY_CODE, Entrant, Move, State
from arena.wire.errors import ArenaError, quoted
from arena.wire.hosting import Act


class Person(Struct, frozen=True):
    """All about an entrant that is the same in every tournament of a series. `member` is its number there."""

    name: str
    token_hash: str
    columns: dict[str, str] = {}
    member: int | None = None


def person_of(entrant: Entrant) -> Person:
    return Person(entrant.name, entrant.token_hash, entrant.columns, entrant.member)


def enrol(state: State, newcomers: Sequence[Person], now: float) -> Move:
    """Add entrants. A late one gets no more time, and 0 for the drops that it missed."""
    require_not_ended(state)
    require_distinct(each.name for each in newcomers)
    entrants = tuple(
        Entrant(number=number, salt=new_salt(), **asdict(person))
        for number, person in enumerate(newcomers, state.entrants + 1)
    )
    acts = tuple(Act("entrant_joined", now, name=each.name) for each in entrants)
    return Move(replace(state, entrants=state.entrants + len(entrants)), acts, entrants)


def require_join_code(plan: Plan, state: State, code_hash: str) -> None:
    """Raises `ArenaError` unless this code admits an entrant now."""
    if not hmac.compare_digest(code_hash, state.join_code_hash or ""):
        raise ArenaError("That is not the join code of this tournament.", "UNAUTHORIZED")
    if not state.takes_join_code(plan):
        cause = "is full" if state.entrants >= MOST_BY_CODE else "has started"
        raise ArenaError(f"This tournament {cause}. Ask its host for an invitation.", "CONFLICT")


def set_join_code(state: State, code_hash: str | None, now: float) -> Move:
    require_not_ended(state)
    act = Act("join_code_offered" if code_hash else "join_code_withdrawn", now)
    return Move(replace(state, join_code_hash=code_hash), (act,))


def update(state: State, changes: Sequence[tuple[Entrant, Person]], now: float) -> Move:
    """Give entrants another name, token or roster row. Once play has ended, the checksum stays as it is."""
    entrants, acts, old_names = [], [], {}
    for old, person in changes:
        new = replace(old, **asdict(person))
        if new.name != old.name:
            require_name(new.name)
            old_names[old.number] = old.name
            new = replace(new, salt=new_salt(), published_hash=_published_hash(state, old))
        if new.token_hash != old.token_hash and not state.has_ended:
            acts.append(Act("token_replaced", now, name=new.name))
        entrants.append(new)
    if old_names:
        new_names = {old.name: person.name for old, person in changes}
        barred = tuple(new_names.get(name, name) for name in state.disqualified)
        state = replace(state, disqualified=barred, renamings=state.renamings + 1)
    return Move(state, tuple(acts), tuple(entrants), old_names=old_names)


def _published_hash(state: State, entrant: Entrant) -> str | None:
    """An entrant of the first release has no salt, and a hash without one would give its name away."""
    if not state.has_ended or not entrant.salt:
        return None
    return entrant.published_hash or name_hash(entrant.salt, entrant.name)


def disqualify(state: State, entrant: Entrant, reason: str | None, now: float) -> Move:
    name = entrant.name
    if name in state.disqualified:
        raise ArenaError(f"{quoted(name)} is already disqualified.", "CONFLICT")
    barred = replace(state, disqualified=(*state.disqualified, name))
    act = Act("disqualified", now, name=name, reason=reason)
    return Move(barred, (act,), (replace(entrant, reason=reason),))


def reinstate(state: State, entrant: Entrant, now: float) -> Move:
    name = entrant.name
    if name not in state.disqualified:
        raise ArenaError(f"{quoted(name)} is not disqualified.", "CONFLICT")
    others = tuple(other for other in state.disqualified if other != name)
    act = Act("reinstated", now, name=name)
    return Move(replace(state, disqualified=others), (act,), (replace(entrant, reason=None),))


def require_not_ended(state: State) -> None:
    if state.has_ended:
        raise ArenaError(f"{state.in_words}, and takes no more entrants.", "TOURNAMENT_OVER")
