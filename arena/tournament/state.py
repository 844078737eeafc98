"""Where a tournament stands, and the moves from there. Each returns the new state and what to announce."""

import unicodedata

from msgspec import Struct
from msgspec.structs import replace

from arena.tournament.plan import Plan
from arena.wire.errors import ArenaError
from arena.wire.feed import EntrantJoined, FeedEvent, RoundClosed, RoundOpened, RoundSealed
from arena.wire.hosting import Phase, Standings, TournamentInfo


class State(Struct, frozen=True, kw_only=True):
    phase: Phase = "waiting"
    deadlines: tuple[float, ...] = ()
    entrants: int = 0

    @property
    def round(self) -> int:
        """The round in play, or the last one; each that has opened has a deadline."""
        return len(self.deadlines)

    @property
    def deadline(self) -> float | None:
        return self.deadlines[-1] if self.phase == "open" else None

    @property
    def revealed(self) -> int:
        """How many rounds have their scores out."""
        return self.round if self.phase == "over" else max(0, self.round - 1)

    def takes_steps(self, round_: int, now: float) -> bool:
        return self.phase == "open" and self.round == round_ and now < self.deadlines[-1]


class Entrant(Struct, frozen=True, kw_only=True):
    number: int
    name: str
    token_hash: str


class Move(Struct, frozen=True):
    state: State
    events: tuple[FeedEvent, ...]
    entrant: Entrant | None = None


def enrol(state: State, name: str, token_hash: str) -> Move:
    """An entrant may join until the end. Drops that it has missed score 0."""
    if state.phase == "over":
        raise ArenaError("This tournament is over, and takes no more entrants.", "TOURNAMENT_OVER")
    entrant = Entrant(number=state.entrants + 1, name=require_name(name), token_hash=token_hash)
    return Move(replace(state, entrants=entrant.number), (EntrantJoined(name=name),), entrant)


def start(plan: Plan, state: State, now: float) -> Move:
    if state.phase != "waiting":
        raise ArenaError("This tournament has already been started.", "CONFLICT")
    return _open_next(plan, state, now)


def episodes_due(plan: Plan, state: State) -> int:
    """How many episodes it takes for every entrant to finish the open round."""
    return state.entrants * plan.round(state.round).drops if state.phase == "open" else 0


def seal_if_due(plan: Plan, state: State, finished: int, now: float) -> Move | None:
    """Stop the round if its time is up, or if the `finished` episodes are all that are due."""
    if state.phase != "open":
        return None
    if state.takes_steps(state.round, now) and not 0 < episodes_due(plan, state) <= finished:
        return None
    return Move(replace(state, phase="sealed"), (RoundSealed(round=state.round),))


def close(plan: Plan, state: State, standings: Standings, now: float) -> Move:
    """Reveal a sealed round whose results are all in, and open the next if there is one."""
    closed = RoundClosed(round=state.round, standings=standings)
    if state.round == len(plan.rounds):
        return Move(replace(state, phase="over"), (closed,))
    opening = _open_next(plan, state, now)
    return replace(opening, events=(closed, *opening.events))


def describe(plan: Plan, state: State) -> TournamentInfo:
    return TournamentInfo(
        id=plan.id,
        name=plan.name,
        commitment=plan.commitment,
        rounds=plan.rounds,
        phase=state.phase,
        round=state.round,
        deadline=state.deadline,
        entrants=state.entrants,
        created_at=plan.created_at,
    )


def require_name(name: str) -> str:
    if not name_key(name) or any(unicodedata.category(char) in ("Cc", "Zl", "Zp") for char in name):
        raise ArenaError(
            "A name needs a visible character, and cannot hold control characters or line breaks."
        )
    return name


def name_key(name: str) -> str:
    """Names that a spectator could not tell apart have the same key."""
    visible = "".join(
        char for char in unicodedata.normalize("NFKC", name) if unicodedata.category(char) != "Cf"
    )
    return " ".join(visible.casefold().split())


def _open_next(plan: Plan, state: State, now: float) -> Move:
    number = state.round + 1
    deadline = round(now + plan.round(number).duration_s, 3)
    opened = replace(state, phase="open", deadlines=(*state.deadlines, deadline))
    return Move(opened, (RoundOpened(round=number, deadline=deadline),))
