"""Judging an exported tournament again, from the file alone."""

from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from arena.drops.drop import Drop
from arena.episode.dialects import is_sql
from arena.episode.state import Episode
from arena.referee.grading import SCORING_VERSIONS
from arena.tournament.amendments import corrected
from arena.tournament.audit.episodes import MISFITS, differences, label, regrade, retry
from arena.tournament.audit.history import check_names, check_times, ending, renamed_since
from arena.tournament.audit.runs import check_runs
from arena.tournament.audit.warmups import check_attempts, check_leaderboard
from arena.tournament.board import board
from arena.tournament.engine_version import acts_alike
from arena.tournament.export import EXPORT_FORMATS, LONG_LISTS, Head, checksum, digest_of_json, episode_digest
from arena.tournament.plan import Slot, commitment, slots
from arena.tournament.standings import EpisodeResult
from arena.tournament.state import State
from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.export import EpisodeRecord
from arena.wire.records import DropRecord

# Releases of SciPy differ in the last digits of an interval.
_STATISTICS = 1e-9


class Verdict(Struct, frozen=True, kw_only=True):
    """`replayed`: the actions were executed again, the stored effects applied, or the commitment failed.

    `renamed` has the names that were given after play had ended. The checksum covers the old names.
    """

    ok: bool
    name: str
    phase: str
    commitment: str
    checksum: str
    replayed: Literal["actions", "effects", "nothing"]
    engines: list[str]
    episodes: int
    steps: int
    amendments: int
    mismatches: list[str]
    renamed: list[str]


class _Version(Struct):
    format: int


class _Tail(Struct):
    drops: list[Raw]
    episodes: list[Raw]
    checksum: str


class _Records(Struct):
    records: tuple[str, ...] = ()


class _Drops(Struct):
    drops: list[_Records]


def records_dealt(export: bytes) -> set[str]:
    """The digests of the fixed tables' records in an export. Raises `ArenaError` if it is no export."""
    with _reading():
        return {record for drop in msgspec.json.decode(export, type=_Drops).drops for record in drop.records}


def audit(
    export: bytes,
    *,
    promised: str | None = None,
    published: str | None = None,
    earlier_records: Set[str] = frozenset(),
    execute: bool = False,
) -> Verdict:
    """Check an export against the commitment `promised` before play, and the checksum `published` after it.

    `earlier_records` are the `records_dealt` by earlier tournaments of its series. Actions are executed again
    if this engine took them, or on request. Raises `ArenaError` for a file that cannot be read as an export.
    """
    with _reading():
        version = msgspec.json.decode(export, type=_Version).format
        if version not in EXPORT_FORMATS:
            raise ArenaError(f"its format is {version}, and this release reads up to {EXPORT_FORMATS[-1]}.")
        case = _Case(export, execute, earlier_records)
    if case.plan.scoring_version not in SCORING_VERSIONS:
        raise ArenaError(
            f"it was scored by version {case.plan.scoring_version} of the rules, not this release's "
            f"{' or '.join(map(str, SCORING_VERSIONS))}."
        )
    # Each stage rests on the one before, so only the first to fail has anything to say.
    broken = [*case.check_commitment(promised)]
    mismatches = broken or [*case.check_play()] or [*case.check_standings()]
    mismatches = [*mismatches, *check_names(case.plan, case.head), *case.check_checksum(published)]
    return Verdict(
        ok=not mismatches,
        name=case.plan.name,
        phase=case.head.phase,
        commitment=case.plan.commitment,
        checksum=case.tail.checksum,
        replayed="nothing" if broken else "actions" if case.execute else "effects",
        engines=case.head.engines,
        episodes=len(case.episodes),
        steps=sum(len(each.steps) for each in case.episodes),
        amendments=len(case.head.amendments),
        mismatches=mismatches,
        renamed=renamed_since(case.head),
    )


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ArenaError(f"not a whole export of a tournament: {one_line(error)}.") from None


class _Case:
    def __init__(self, export: bytes, execute: bool, earlier_records: Set[str]) -> None:
        self.head = msgspec.json.decode(export, type=Head)
        self.tail = msgspec.json.decode(export, type=_Tail)
        self.plan = self.head.read_plan()
        self.episodes = [msgspec.json.decode(each, type=EpisodeRecord) for each in self.tail.episodes]
        with_sql = any(is_sql(step.action) for each in self.episodes for step in each.steps)
        self.execute = execute or acts_alike(self.head.engines, with_sql=with_sql)
        self._drop_digests = list(map(digest_of_json, self.tail.drops))
        parts = msgspec.json.decode(export, type=dict[str, Raw])
        head = {key: msgspec.json.decode(parts[key]) for key in parts.keys() - {*LONG_LISTS, "checksum"}}
        episode_digests = [episode_digest(each, self.head.format) for each in self.tail.episodes]
        self._checksum = checksum(head, self._drop_digests, episode_digests)
        self._records = set(earlier_records)
        self._results: list[EpisodeResult] = []

    def check_commitment(self, promised: str | None) -> Iterator[str]:
        if commitment(self.plan.salt, self.head.plan["rounds"], self._drop_digests) != self.plan.commitment:
            yield "The salt, the rounds and the drops with their truth are not what was committed to."
        if promised is not None and promised.strip().lower() != self.plan.commitment:
            yield f"The file's commitment is not the one that was promised, {quoted(promised, 70)}."

    def check_checksum(self, published: str | None) -> Iterator[str]:
        if self._checksum != self.tail.checksum:
            yield "The checksum does not match: the file was changed after it was exported."
        if published is not None and published.strip().lower() != self._checksum:
            yield f"The file's checksum is not the one that was published, {quoted(published, 70)}."

    def check_play(self) -> Iterator[str]:
        try:
            yield from self._check_drops(ending(self.plan, self.head))
        except ArenaError as error:
            yield error.message

    def check_standings(self) -> Iterator[str]:
        state = ending(self.plan, self.head)
        found = board(self.plan, state, self.head.entrants, self._results, state.round)
        yield from differences(self.head.standings, found, "standings", _STATISTICS)
        yield from check_leaderboard(self.plan, state, self.head, self.episodes)

    def _check_drops(self, state: State) -> Iterator[str]:
        by_slot: dict[Slot, list[EpisodeRecord]] = defaultdict(list)
        for each in self.episodes:
            by_slot[each.round, each.drop].append(each)
        if len(self.tail.drops) != len(slots(self.plan.rounds)):
            raise ArenaError("The file does not hold one drop for each that the rounds call for.")
        if by_slot.keys() - set(slots(self.plan.rounds[: state.round])):
            raise ArenaError("An episode is on a drop that was never opened.")
        yield from check_attempts(self.plan, self.episodes)
        yield from check_runs(self.plan, self.episodes)
        yield from check_times(self.head, self.episodes)
        for slot, stored in zip(slots(self.plan.rounds), self.tail.drops, strict=True):
            try:
                yield from self._check_drop(
                    state, slot, msgspec.json.decode(stored, type=DropRecord), by_slot[slot]
                )
            except MISFITS as error:
                raise ArenaError(
                    f"Round {slot[0]}, drop {slot[1]} cannot be judged: {one_line(error)}"
                ) from None

    def _check_drop(
        self, state: State, slot: Slot, record: DropRecord, episodes: list[EpisodeRecord]
    ) -> Iterator[str]:
        dealt = self.plan.episode_on(slot, Drop.from_record(record))
        shared = self._records.intersection(record.records)
        if shared and not self.plan.round(slot[0]).is_warmup:
            yield f"Round {slot[0]}, drop {slot[1]} shares {len(shared)} records with earlier drops."
        self._records.update(record.records)
        first = []
        for each in episodes:
            try:
                first.append(self._check_episode(state, dealt, each))
            except ArenaError as error:
                yield f"{label(each)}, {error.message}"
        if len(first) == len(episodes):
            yield from self._check_grades(slot, record, episodes, first)

    def _check_grades(
        self, slot: Slot, record: DropRecord, episodes: list[EpisodeRecord], first: list[EpisodeResult]
    ) -> Iterator[str]:
        """Those that were first recorded, those of each correction, and those that stand."""
        corrections = [each for each in self.head.amendments if each.slot == slot and each.spec.cells]
        latest, path = first, f"Round {slot[0]}, drop {slot[1]}: amended results"
        for count, amendment in enumerate(corrections, 1):
            judged = self.plan.episode_on(
                slot, Drop.from_record(corrected(record, slot, corrections[:count]))
            )
            grades = [regrade(judged, each.steps) for each in episodes]
            latest = [replace(old, grade=grade) for old, grade in zip(first, grades, strict=True)]
            yield from differences(amendment.results, latest, path)
        for each, old, new in zip(episodes, first, latest, strict=True):
            first_grade = old.grade if corrections else None
            yield from differences(each.grade, new.grade, f"{label(each)}: grade")
            yield from differences(each.first_grade, first_grade, f"{label(each)}: first_grade")
        self._results += latest

    def _check_episode(self, state: State, dealt: Episode, record: EpisodeRecord) -> EpisodeResult:
        if self.head.entrants[record.entrant - 1 : record.entrant] != [record.name] or record.entrant < 1:
            raise ArenaError(f"is not entrant {record.entrant}.")
        if record.counts != state.counts(self.plan, record.name, (record.round, record.drop)):
            raise ArenaError(
                "`counts` is not what the plan, the amendments and the disqualifications make it."
            )
        grade = retry(dealt, record.steps, execute=self.execute)
        return EpisodeResult(
            entrant=record.entrant, round=record.round, drop=record.drop, steps=len(record.steps), grade=grade
        )
