"""The agent that learns from the table what the brief leaves unsaid. It knows no data set."""

from arena.agents.detective import (
    calendars,
    composites,
    formats,
    lookups,
    misplaced,
    sources,
    spelling,
    sums,
    voting,
)
from arena.agents.rules import POLICIES, READING, Rules

__all__ = ["Detective"]


class Detective(Rules):
    """`rules`, with the table's own evidence heard before each of the brief's last resorts."""

    stages = (
        spelling.repair_encodings,
        misplaced.swap_back,
        misplaced.swap_back_by_kind,
        misplaced.split_off,
        formats.follow_majority,
        *READING,
        calendars.turn_dates,
        sources.reconcile,
        voting.vote,
        spelling.respell,
        lookups.look_up,
        sums.complete_sums,
        composites.recompose,
        *POLICIES,
    )
