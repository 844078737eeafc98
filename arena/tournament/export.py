"""The export: one JSON object that holds all it takes to judge a tournament again.

In format 1 its checksum covers the entrants' names. In format 2 it covers a salted hash of each, so a name
can be changed or erased after the checksum is published. A tournament keeps the format that it was made for.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from arena.tournament.amendments import Amendment
from arena.tournament.names import name_hash
from arena.tournament.plan import Plan
from arena.tournament.state import Entrant
from arena.wire.hosting import Act, Phase, Standings
from arena.wire.records import digest
from arena.wire.warmups import Leaderboard

EXPORT_FORMATS = (1, 2)
# They follow the head, in this order, and are written and hashed one item at a time.
LONG_LISTS = ("drops", "episodes")


class NameHash(Struct, frozen=True, omit_defaults=True):
    """`hash` is of `salt` and the name. `published` is the one at the end of play, if it has changed."""

    salt: str
    hash: str
    published: str | None = None


class Head(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All but the long lists and the checksum. `plan` is as it was stored, as the commitment needs."""

    format: int
    engines: list[str]
    plan: dict[str, Any]
    phase: Phase
    entrants: list[str]
    history: list[Act]
    amendments: list[Amendment]
    standings: Standings
    name_hashes: list[NameHash] | None = None
    leaderboard: Leaderboard | None = None

    def read_plan(self) -> Plan:
        return msgspec.convert(self.plan, Plan)


def export_format(plan: Plan) -> int:
    return 2 if plan.hashes_names else 1


def name_hashes(plan: Plan, entrants: Sequence[Entrant]) -> list[NameHash] | None:
    if not plan.hashes_names:
        return None
    return [NameHash(each.salt, name_hash(each.salt, each.name), each.published_hash) for each in entrants]


def digest_of_json(encoded: bytes | msgspec.Raw) -> str:
    """The same however the JSON is indented and its keys are ordered."""
    return digest(msgspec.json.decode(encoded))


def episode_digest(encoded: bytes | msgspec.Raw, format_: int) -> str:
    """From format 2 on it leaves out the `name`. The `entrant` number says whose episode it is."""
    episode = msgspec.json.decode(encoded)
    if format_ > 1:
        del episode["name"]
    return digest(episode)


def checksum(head: dict[str, Any], drops: Sequence[str], episodes: Sequence[str]) -> str:
    """The digest of the export without its checksum, with each drop and episode replaced by its digest."""
    if head["format"] > 1:
        head = _with_hashes_for_names(head)
    return digest(head | {"drops": drops, "episodes": episodes})


def _with_hashes_for_names(head: dict[str, Any]) -> dict[str, Any]:
    covered = [each.get("published") or each["hash"] for each in head.get("name_hashes") or ()]
    hashes = dict(zip(head["entrants"], covered, strict=False))
    hashed = head | {
        "name_hashes": covered,
        "entrants": [hashes.get(name, name) for name in head["entrants"]],
        "history": [_with_hash(act, hashes) for act in head["history"]],
    }
    for key in ("standings", "leaderboard"):
        if head.get(key) is not None:
            # Those who share a rank are listed by name, so a new name can change the order.
            rows = [_with_hash(row, hashes) for row in head[key]["standings"]]
            hashed[key] = head[key] | {"standings": sorted(rows, key=lambda row: row["name"])}
    return hashed


def _with_hash(named: dict[str, Any], hashes: Mapping[str, str]) -> dict[str, Any]:
    if named.get("name") not in hashes:
        return named
    return named | {"name": hashes[named["name"]]}
