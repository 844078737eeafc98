"""All about a tournament that is fixed when it is created."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Set

from msgspec import Struct
from msgspec.structs import replace

from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import NATIVE
from arena.episode.state import Episode, Place, begin
from arena.tournament.dealing import deal_task
from arena.tournament.rounds import limits_of, naming_key, settle_rounds
from arena.wire.hosting import RoundSpec, TournamentSpec
from arena.wire.records import FORMAT, DropRecord, digest

# A round and a drop within it, both from 1.
Slot = tuple[int, int]


class EpisodeId(Struct, frozen=True, order=True):
    """Which episode of a tournament. They sort as the export lists them."""

    round: int
    drop: int
    entrant: int
    attempt: int = 1

    @property
    def slot(self) -> Slot:
        return self.round, self.drop


class Plan(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    # The latest that any round uses. Each drop's brief has its own.
    scoring_version: int = 1
    id: str
    name: str
    rounds: tuple[RoundSpec, ...]
    private: bool
    salt: str
    commitment: str
    created_at: float
    frozen_rounds: int = 0
    late_joining: bool = False
    private_rounds: tuple[int, ...] = ()
    description: str = ""
    series: str | None = None
    # False in a tournament of the first release, whose export has a checksum of the names themselves.
    hashes_names: bool = False

    def round(self, number: int) -> RoundSpec:
        return self.rounds[number - 1]

    def episode_on(self, slot: Slot, drop: Drop) -> Episode:
        """An entrant's episode before its first step."""
        return replace(begin(drop, NATIVE, "checks"), limits=limits_of(self.round(slot[0])))

    def place(self, episode: EpisodeId, deadline: float) -> Place:
        """What an episode is told of where it is played, and may be told of its grade."""
        spec = self.round(episode.round)
        place = Place(episode.round, episode.drop, spec.drops, deadline)
        if not spec.is_warmup:
            return place
        return replace(
            place,
            attempt=episode.attempt,
            reveals="score" if episode.round in self.private_rounds else "grade",
        )


def slots(rounds: tuple[RoundSpec, ...]) -> list[Slot]:
    return [(number, drop) for number, spec in enumerate(rounds, 1) for drop in range(1, spec.drops + 1)]


def draw_up(
    spec: TournamentSpec, catalogue: Catalogue, now: float, used: Set[str] = frozenset()
) -> tuple[Plan, dict[Slot, DropRecord]]:
    """Deal every drop from fresh secret seeds, and commit to them.

    `used` has the digests of the records that the series has dealt. Raises `ArenaError` for a bad setting.
    """
    rounds = settle_rounds(spec, catalogue)
    drops = _deal(rounds, catalogue, used)
    private_rounds = [number for number, each in enumerate(rounds, 1) if catalogue.get(each.task).private]
    salt = secrets.token_hex(16)
    plan = Plan(
        id=secrets.token_hex(6),
        scoring_version=max(drop.brief.scoring or 1 for drop in drops.values()),
        name=spec.name,
        rounds=rounds,
        private=bool(private_rounds),
        salt=salt,
        commitment=commitment(salt, rounds, [digest(drops[slot]) for slot in slots(rounds)]),
        created_at=now,
        frozen_rounds=spec.frozen_rounds,
        late_joining=spec.late_joining,
        private_rounds=tuple(private_rounds),
        description=spec.description,
        series=spec.series,
        hashes_names=True,
    )
    return plan, drops


def records_in(drops: Iterable[DropRecord]) -> set[str]:
    """The digests of the fixed tables' records that some drops hold."""
    return {record for drop in drops for record in drop.records}


def commitment(salt: str, rounds: object, drop_digests: list[str]) -> str:
    return digest({"salt": salt, "rounds": rounds, "drops": drop_digests})


def warnings(plan: Plan, catalogue: Catalogue) -> tuple[str, ...]:
    """What a host should know before trusting this tournament's scores, or planning the next."""
    found = []
    for each in plan.rounds:
        task = catalogue.get(each.task)
        if task.is_fixed and not task.private:
            found.append(
                f"Task {task.id} is one fixed table and is public, so an entrant can learn its answers by "
                "practising."
            )
        if task.is_fixed and plan.series is not None and each.rows is None:
            found.append(
                f"A round of {task.id} has no `rows`, so this tournament takes the rest of the table, "
                "and no later one in the series can use it."
            )
    return tuple(dict.fromkeys(found))


def _deal(rounds: tuple[RoundSpec, ...], catalogue: Catalogue, used: Set[str]) -> dict[Slot, DropRecord]:
    by_task: dict[str, list[Slot]] = defaultdict(list)
    for slot in slots(rounds):
        by_task[rounds[slot[0] - 1].task].append(slot)
    drops: dict[Slot, DropRecord] = {}
    for task, its_slots in by_task.items():
        its_rounds = [rounds[number - 1] for number, _ in its_slots]
        with naming_key(f"rounds[{its_slots[-1][0] - 1}].rows"):
            dealt = deal_task(catalogue.get(task), its_rounds, used)
        drops.update(zip(its_slots, dealt, strict=True))
        used = {*used, *records_in(dealt)}
    return drops
