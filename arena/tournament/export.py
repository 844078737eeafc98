"""The export: one JSON object that holds all it takes to judge a tournament again."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from arena.tournament.amendments import Amendment
from arena.tournament.plan import Plan
from arena.wire.hosting import Act, Phase, Standings
from arena.wire.records import digest

EXPORT_FORMAT = 1
# They follow the head, in this order, and are written and hashed one item at a time.
LONG_LISTS = ("drops", "episodes")


class Head(Struct, frozen=True, kw_only=True):
    """All but the long lists and the checksum. `plan` is as it was stored, as the commitment needs."""

    format: int
    engines: list[str]
    plan: dict[str, Any]
    phase: Phase
    entrants: list[str]
    history: list[Act]
    amendments: list[Amendment]
    standings: Standings

    def read_plan(self) -> Plan:
        return msgspec.convert(self.plan, Plan)


def digest_of_json(encoded: bytes | msgspec.Raw) -> str:
    """The same however the JSON is indented and its keys are ordered."""
    return digest(msgspec.json.decode(encoded))


def checksum(head: dict[str, Any], drops: Sequence[str], episodes: Sequence[str]) -> str:
    """The digest of the export without its checksum, with each drop and episode replaced by its digest."""
    return digest(head | {"drops": drops, "episodes": episodes})
