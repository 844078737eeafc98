"""The agent that learns from the table what the brief leaves unsaid. It knows no data set."""

from arena.agents.detective import formats, misplaced, sources, spelling, voting
from arena.agents.rules import POLICIES, READING, Rules

__all__ = ["Detective"]


class Detective(Rules):
    """`rules`, with the table's own evidence heard before each of the brief's last resorts."""

    stages = (
        spelling.repair_encodings,
        misplaced.swap_back,
        misplaced.split_off,
        formats.follow_majority,
        *READING,
        sources.reconcile,
        voting.vote,
        spelling.respell,
        *POLICIES,
    )
