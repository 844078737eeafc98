"""All about a tournament that is fixed when it is created."""

import secrets
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from arena.drops.catalogue import Catalogue
from arena.drops.deal import deal_together
from arena.drops.stream import SEED_BITS
from arena.referee.grading import SCORING_VERSION
from arena.wire.hosting import RoundSpec, TournamentSpec
from arena.wire.records import FORMAT, DropRecord, digest

# A round and a drop within it, both from 1.
Slot = tuple[int, int]


class Plan(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    scoring_version: int = SCORING_VERSION
    id: str
    name: str
    rounds: tuple[RoundSpec, ...]
    private: bool
    salt: str
    commitment: str
    created_at: float

    def round(self, number: int) -> RoundSpec:
        return self.rounds[number - 1]


def slots(rounds: tuple[RoundSpec, ...]) -> list[Slot]:
    return [(number, drop) for number, spec in enumerate(rounds, 1) for drop in range(1, spec.drops + 1)]


def draw_up(spec: TournamentSpec, catalogue: Catalogue, now: float) -> tuple[Plan, dict[Slot, DropRecord]]:
    """Deal every drop from fresh secret seeds, and commit to them."""
    rounds = tuple(replace(each, task=catalogue.get(each.task).key) for each in spec.rounds)
    by_task: dict[str, list[Slot]] = defaultdict(list)
    for slot in slots(rounds):
        by_task[rounds[slot[0] - 1].task].append(slot)
    drops: dict[Slot, DropRecord] = {}
    for task, its_slots in by_task.items():
        wanted = [(secrets.randbits(SEED_BITS), rounds[number - 1].rows) for number, _ in its_slots]
        dealt = deal_together(catalogue.get(task), wanted)
        drops |= {slot: drop.record() for slot, drop in zip(its_slots, dealt, strict=True)}
    salt = secrets.token_hex(16)
    plan = Plan(
        id=secrets.token_hex(6),
        name=spec.name,
        rounds=rounds,
        private=any(catalogue.get(task).private for task in by_task),
        salt=salt,
        commitment=commitment(salt, rounds, [digest(drops[slot]) for slot in slots(rounds)]),
        created_at=now,
    )
    return plan, drops


def commitment(salt: str, rounds: object, drop_digests: list[str]) -> str:
    return digest({"salt": salt, "rounds": rounds, "drops": drop_digests})
