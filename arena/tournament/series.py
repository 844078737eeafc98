"""A series: the entrants that its tournaments share, and how each tournament is kept in step with them."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.tournament.entrants import Person, enrol, person_of, update
from arena.tournament.names import name_key, require_distinct, require_name
from arena.tournament.plan import Plan
from arena.tournament.state import Entrant, Move, State
from arena.wire.errors import ArenaError, quoted

MOST_TOURNAMENTS = 200


class Member(Struct, frozen=True):
    """`joined_by_code` is the tournament whose join code let it in, unless the host invited it."""

    person: Person
    joined_by_code: str | None = None


class Series(Struct, frozen=True, kw_only=True):
    """`tournaments` are in the order of their creation, and member 1 is `members[0]`."""

    id: str
    revision: int = 0
    tournaments: tuple[str, ...] = ()
    drop_worst: int = 0
    members: tuple[Member, ...] = ()


def add_tournament(series: Series, tournament: str, drop_worst: int | None) -> Series:
    if len(series.tournaments) >= MOST_TOURNAMENTS:
        raise ArenaError(f"`series`: {series.id} has {MOST_TOURNAMENTS} tournaments, the most.", "CONFLICT")
    series = replace(series, tournaments=(*series.tournaments, tournament))
    return series if drop_worst is None else replace(series, drop_worst=drop_worst)


def remove_tournament(series: Series, tournament: str) -> Series:
    return replace(series, tournaments=tuple(each for each in series.tournaments if each != tournament))


def add_members(series: Series, newcomers: Sequence[Person], joined_by_code: str | None) -> Series:
    """Add all of them, or raise `ArenaError`."""
    require_distinct(each.name for each in newcomers)
    taken = {name_key(each.person.name) for each in series.members}
    members = list(series.members)
    for person in newcomers:
        if name_key(person.name) in taken:
            raise ArenaError(
                f"The series {series.id} already has an entrant called {quoted(person.name)}, whose token "
                "carries over to its later tournaments.",
                "CONFLICT",
            )
        members.append(Member(replace(person, member=len(members) + 1), joined_by_code))
    return replace(series, members=tuple(members))


def update_member(series: Series, person: Person) -> Series:
    """Replace the member whose number `person` has. Raises `ArenaError` if another has its name."""
    assert person.member is not None
    others = {name_key(each.person.name) for each in series.members if each.person.member != person.member}
    if name_key(require_name(person.name)) in others:
        raise ArenaError(
            f"The series {series.id} already has an entrant called {quoted(person.name)}.", "CONFLICT"
        )
    members = list(series.members)
    members[person.member - 1] = replace(members[person.member - 1], person=person)
    return replace(series, members=tuple(members))


def catch_up(
    plan: Plan, state: State, entrants: Sequence[Entrant], series: Series, now: float
) -> Move | None:
    """The move that makes a tournament's entrants agree with its series, or None if they do."""
    enrolled = {each.member: each for each in entrants}
    changes, newcomers = [], []
    for member in series.members:
        entrant = enrolled.get(member.person.member)
        if entrant is None and _admits(plan, state, member):
            newcomers.append(member.person)
        elif entrant is not None and person_of(entrant) != member.person:
            changes.append((entrant, member.person))
    move = update(state, changes, now)
    if not newcomers:
        return move if changes else None
    joins = enrol(move.state, newcomers, now)
    return replace(
        move, state=joins.state, acts=move.acts + joins.acts, entrants=move.entrants + joins.entrants
    )


def _admits(plan: Plan, state: State, member: Member) -> bool:
    """Another tournament's join code is no way into one that has started and takes no latecomers."""
    if state.has_ended:
        return False
    return state.phase == "waiting" or plan.late_joining or member.joined_by_code in (None, plan.id)
