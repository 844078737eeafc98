"""All about a tournament that is fixed when it is created."""

import secrets
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from arena.drops.deal import deal_together
from arena.drops.drop import Drop
from arena.drops.random_stream import SEED_BITS
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import NATIVE
from arena.episode.round_limits import Limits
from arena.episode.state import Episode, begin
from arena.referee.grading import SCORING_VERSION
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosting import RoundSpec, TournamentSpec
from arena.wire.operations import OPERATIONS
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
    frozen_rounds: int = 0
    late_joining: bool = False

    def round(self, number: int) -> RoundSpec:
        return self.rounds[number - 1]

    def episode_on(self, slot: Slot, drop: Drop) -> Episode:
        """An entrant's episode before its first step."""
        return replace(begin(drop, NATIVE, "checks"), limits=_limits(self.round(slot[0])))


def slots(rounds: tuple[RoundSpec, ...]) -> list[Slot]:
    return [(number, drop) for number, spec in enumerate(rounds, 1) for drop in range(1, spec.drops + 1)]


def draw_up(spec: TournamentSpec, catalogue: Catalogue, now: float) -> tuple[Plan, dict[Slot, DropRecord]]:
    """Deal every drop from fresh secret seeds, and commit to them."""
    if spec.frozen_rounds > len(spec.rounds):
        raise ArenaError(f"`frozen_rounds` can be at most the number of rounds, {len(spec.rounds)}.")
    rounds = tuple(_settled(each, spec, catalogue) for each in spec.rounds)
    by_task: dict[str, list[Slot]] = defaultdict(list)
    for slot in slots(rounds):
        by_task[rounds[slot[0] - 1].task].append(slot)
    drops: dict[Slot, DropRecord] = {}
    for task, its_slots in by_task.items():
        wanted = [(secrets.randbits(SEED_BITS), rounds[number - 1].rows) for number, _ in its_slots]
        dealt = deal_together(catalogue.get(task), wanted)
        drops |= {
            slot: _record(drop, rounds[slot[0] - 1]) for slot, drop in zip(its_slots, dealt, strict=True)
        }
    salt = secrets.token_hex(16)
    plan = Plan(
        id=secrets.token_hex(6),
        name=spec.name,
        rounds=rounds,
        private=any(catalogue.get(task).private for task in by_task),
        salt=salt,
        commitment=commitment(salt, rounds, [digest(drops[slot]) for slot in slots(rounds)]),
        created_at=now,
        frozen_rounds=spec.frozen_rounds,
        late_joining=spec.late_joining,
    )
    return plan, drops


def commitment(salt: str, rounds: object, drop_digests: list[str]) -> str:
    return digest({"salt": salt, "rounds": rounds, "drops": drop_digests})


def warnings(plan: Plan, catalogue: Catalogue) -> tuple[str, ...]:
    """What a host should know before trusting this tournament's scores."""
    tasks = map(catalogue.get, dict.fromkeys(each.task for each in plan.rounds))
    return tuple(
        f"Task {task.id} is one fixed table and is public, so an entrant can learn its answers by practising."
        for task in tasks
        if task.is_fixed and not task.private
    )


def _settled(own: RoundSpec, spec: TournamentSpec, catalogue: Catalogue) -> RoundSpec:
    """A round with its task's version pinned and the tournament's limits filled in."""
    task, operations = catalogue.get(own.task), own.operations or spec.operations
    if task.checks_only:
        raise ArenaError(
            f"Task {task.id} has no truth, so it is for practice only: its checks can be passed without "
            "repairing anything. For a tournament, import a clean table, or the dirty one with --truth."
        )
    for name in operations or ():
        if name not in OPERATIONS:
            raise ArenaError(unknown("operation", name, OPERATIONS))
    return replace(
        own,
        task=task.key,
        max_steps=own.max_steps or spec.max_steps,
        operations=operations,
        max_cell_edits=spec.max_cell_edits if own.max_cell_edits is None else own.max_cell_edits,
    )


def _limits(spec: RoundSpec) -> Limits:
    return Limits(spec.operations, spec.max_cell_edits)


def _record(drop: Drop, spec: RoundSpec) -> DropRecord:
    """The drop under a round's limits. They are part of what the agent sees, and so of the fingerprint."""
    record, words = drop.record(), _limits(spec).in_words()
    if spec.max_steps is not None:
        words.append(f"The step budget is {spec.max_steps}. Reading and refused actions use steps too.")
    if not words:
        return record
    brief = replace(drop.brief, instructions=(*drop.brief.instructions, *words))
    return Drop(
        drop.task, drop.version, drop.seed, spec.max_steps or drop.max_steps, brief, record.tables
    ).record()
