"""Checking an export's history, and the names and times that must agree with it."""

from collections.abc import Iterator, Sequence

from arena.tournament import moves
from arena.tournament.audit.episodes import label
from arena.tournament.export import Head, export_format
from arena.tournament.names import name_hash
from arena.tournament.plan import Plan
from arena.tournament.state import State
from arena.wire.errors import ArenaError, quoted
from arena.wire.export import EpisodeRecord

# The store's clock may be set back a little, and a move is timed just before it is stored.
_SLACK_S = 60


def ending(plan: Plan, head: Head) -> State:
    """Where the history says that the tournament ended. Raises `ArenaError` if the head says otherwise."""
    history, changes = head.history, [act.change for act in head.history]
    if [act.name for act in history if act.change == "entrant_joined"] != head.entrants:
        raise ArenaError("The entrants are not those who joined, by the history.")
    if [act.at for act in history if act.change == "amended"] != [each.at for each in head.amendments]:
        raise ArenaError("The amendments are not those that were made, by the history.")
    opened, closed, rounds = changes.count("round_opened"), changes.count("round_closed"), len(plan.rounds)
    played_out = "frozen" if plan.frozen_rounds and "revealed" not in changes else "over"
    phase = "cancelled" if "cancelled" in changes else played_out if closed == rounds else None
    if head.phase != phase or not closed <= opened <= rounds:
        raise ArenaError(f"The history does not lead to the phase {quoted(head.phase)}.")
    rulings = {act.name: act.change for act in history if act.change in ("disqualified", "reinstated")}
    barred = tuple(name for name in head.entrants if rulings.get(name) == "disqualified")
    state = State(phase=head.phase, deadlines=(0.0,) * opened, closed=closed, disqualified=barred)
    for amendment in head.amendments:
        state = moves.amend(plan, state, amendment).state
    return state


def check_names(plan: Plan, head: Head) -> Iterator[str]:
    if head.format != export_format(plan):
        yield f"Its format is {head.format}, and its plan calls for {export_format(plan)}."
    hashes = head.name_hashes or []
    if plan.hashes_names and len(hashes) != len(head.entrants):
        yield "The file does not hold one name hash for each entrant."
    for number, (name, stated) in enumerate(zip(head.entrants, hashes, strict=False), 1):
        if name_hash(stated.salt, name) != stated.hash:
            yield f"The name of entrant {number}, {quoted(name)}, is not the one that was hashed."


def renamed_since(head: Head) -> list[str]:
    """The names that were given after play had ended, which the checksum therefore does not cover."""
    return [
        name for name, stated in zip(head.entrants, head.name_hashes or (), strict=False) if stated.published
    ]


def check_times(head: Head, episodes: Sequence[EpisodeRecord]) -> Iterator[str]:
    """Every episode must lie within its round."""
    opened = {act.round: act.at for act in head.history if act.change == "round_opened"}
    closed = {act.round: act.at for act in head.history if act.change == "round_closed"}
    for episode in episodes:
        earliest = opened.get(episode.round, 0) - _SLACK_S
        latest = closed.get(episode.round, float("inf")) + _SLACK_S
        times = [episode.started_at, *(step.at for step in episode.steps)]
        if any(moment is not None and not earliest <= moment <= latest for moment in times):
            yield f"{label(episode)} has a time outside its round."
