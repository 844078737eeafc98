"""The moves that let entrants in and keep them out. Nobody leaves: a name has one place for good."""

import hmac
import unicodedata
from collections.abc import Sequence

from msgspec.structs import replace

from arena.tournament.plan import Plan
from arena.tournament.state import MOST_BY_CODE, Entrant, Move, State
from arena.wire.errors import ArenaError, quoted
from arena.wire.hosting import Act


def enrol(state: State, newcomers: Sequence[tuple[str, str]], now: float) -> Move:
    """Add entrants, each a name and a token's hash. A late one gets no more time, and 0 for lost drops."""
    _require_not_ended(state)
    _require_distinct([require_name(name) for name, _ in newcomers])
    entrants = tuple(
        Entrant(number=number, name=name, token_hash=token_hash)
        for number, (name, token_hash) in enumerate(newcomers, state.entrants + 1)
    )
    acts = tuple(Act("entrant_joined", now, name=each.name) for each in entrants)
    return Move(replace(state, entrants=state.entrants + len(entrants)), acts, entrants)


def join(plan: Plan, state: State, code_hash: str, newcomer: tuple[str, str], now: float) -> Move:
    _require_not_ended(state)
    if not hmac.compare_digest(code_hash, state.join_code_hash or ""):
        raise ArenaError("That is not the join code of this tournament.", "UNAUTHORIZED")
    if not state.takes_join_code(plan):
        cause = "is full" if state.entrants >= MOST_BY_CODE else "has started"
        raise ArenaError(f"This tournament {cause}. Ask its host for an invitation.", "CONFLICT")
    return enrol(state, [newcomer], now)


def set_join_code(state: State, code_hash: str | None, now: float) -> Move:
    _require_not_ended(state)
    act = Act("join_code_offered" if code_hash else "join_code_withdrawn", now)
    return Move(replace(state, join_code_hash=code_hash), (act,))


def replace_token(state: State, entrant: Entrant, token_hash: str, now: float) -> Move:
    act = Act("token_replaced", now, name=entrant.name)
    return Move(state, (act,), (replace(entrant, token_hash=token_hash),))


def disqualify(state: State, name: str, now: float) -> Move:
    if name in state.disqualified:
        raise ArenaError(f"{quoted(name)} is already disqualified.", "CONFLICT")
    barred = replace(state, disqualified=(*state.disqualified, name))
    return Move(barred, (Act("disqualified", now, name=name),))


def reinstate(state: State, name: str, now: float) -> Move:
    if name not in state.disqualified:
        raise ArenaError(f"{quoted(name)} is not disqualified.", "CONFLICT")
    others = tuple(other for other in state.disqualified if other != name)
    return Move(replace(state, disqualified=others), (Act("reinstated", now, name=name),))


def require_name(name: str) -> str:
    if not name_key(name) or any(unicodedata.category(char) in ("Cc", "Zl", "Zp") for char in name):
        raise ArenaError(
            f"A name needs a visible character, and no control characters or line breaks: {quoted(name)}."
        )
    return name


def name_key(name: str) -> str:
    """Names that a spectator could not tell apart have the same key."""
    visible = "".join(
        char for char in unicodedata.normalize("NFKC", name) if unicodedata.category(char) != "Cf"
    )
    return " ".join(visible.casefold().split())


def _require_distinct(names: Sequence[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if (key := name_key(name)) in seen:
            raise ArenaError(
                f"{quoted(name)} is in the list twice, in this spelling or a like one.", "CONFLICT"
            )
        seen.add(key)


def _require_not_ended(state: State) -> None:
    if state.has_ended:
        raise ArenaError(f"{state.in_words}, and takes no more entrants.", "TOURNAMENT_OVER")
