"""The agent that learns from the table what the brief leaves unsaid. It knows no data set."""

from arena.agents import evidence
from arena.agents.detective import lookups
from arena.agents.detective.stages import EvidenceStage
from arena.agents.rules import POLICIES, READING, Rules
from arena.agents.rules.stages import BriefStage

__all__ = ["Detective"]


class Detective(Rules):
    """`rules`, with the table's own evidence heard before each of the brief's last resorts."""

    stages = (
        *map(EvidenceStage, evidence.FORMATS),
        *READING,
        *map(EvidenceStage, evidence.CONTENTS),
        BriefStage("lookups", "The table that the row refers to has another value", lookups.look_up),
        *POLICIES,
    )
