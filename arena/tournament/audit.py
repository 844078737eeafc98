"""Judging an exported tournament again, from the file alone."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from arena.drops.drop import Drop
from arena.episode.state import Episode
from arena.referee.grading import SCORING_VERSIONS
from arena.tournament import state as moves
from arena.tournament.amendments import corrected
from arena.tournament.audit_episode import MISFITS, differences, regrade, retry
from arena.tournament.board import board
from arena.tournament.engine_version import engine
from arena.tournament.export import EXPORT_FORMAT, LONG_LISTS, Head, checksum, digest_of_json
from arena.tournament.plan import Plan, Slot, commitment, slots
from arena.tournament.standings import EpisodeResult
from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.export import EpisodeRecord
from arena.wire.records import DropRecord

# Releases of SciPy differ in the last digits of an interval.
_STATISTICS = 1e-9


class Verdict(Struct, frozen=True, kw_only=True):
    """`replayed`: the actions were executed again, the stored effects applied, or the commitment failed."""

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


class _Version(Struct):
    format: int


class _Tail(Struct):
    drops: list[Raw]
    episodes: list[Raw]
    checksum: str


def audit(export: bytes, *, promised: str | None = None, execute: bool = False) -> Verdict:
    """Check an export, and its commitment against the one `promised` before play.

    Actions are executed again if this engine took them, or on request. Raises `ArenaError` for a file that
    cannot be read as an export.
    """
    try:
        if (version := msgspec.json.decode(export, type=_Version).format) != EXPORT_FORMAT:
            raise ArenaError(f"its format is {version}, and this release reads {EXPORT_FORMAT}.")
        case = _Case(export, execute)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ArenaError(f"not a whole export of a tournament: {one_line(error)}.") from None
    if case.plan.scoring_version not in SCORING_VERSIONS:
        raise ArenaError(
            f"it was scored by version {case.plan.scoring_version} of the rules, not this release's "
            f"{' or '.join(map(str, SCORING_VERSIONS))}."
        )
    # Each stage rests on the one before, so only the first to fail has anything to say.
    broken = [*case.check_commitment(promised)]
    mismatches = [*(broken or [*case.check_play()] or case.check_standings()), *case.check_checksum()]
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
    )


class _Case:
    def __init__(self, export: bytes, execute: bool) -> None:
        self.head = msgspec.json.decode(export, type=Head)
        self.tail = msgspec.json.decode(export, type=_Tail)
        self.plan = self.head.read_plan()
        self.episodes = [msgspec.json.decode(each, type=EpisodeRecord) for each in self.tail.episodes]
        self.execute = execute or set(self.head.engines) <= {engine()}
        self._drop_digests = list(map(digest_of_json, self.tail.drops))
        parts = msgspec.json.decode(export, type=dict[str, Raw])
        head = {key: msgspec.json.decode(parts[key]) for key in parts.keys() - {*LONG_LISTS, "checksum"}}
        self._checksum = checksum(head, self._drop_digests, list(map(digest_of_json, self.tail.episodes)))
        self._results: list[EpisodeResult] = []

    def check_commitment(self, promised: str | None) -> Iterator[str]:
        if commitment(self.plan.salt, self.head.plan["rounds"], self._drop_digests) != self.plan.commitment:
            yield "The salt, the rounds and the drops with their truth are not what was committed to."
        if promised is not None and promised.strip().lower() != self.plan.commitment:
            yield f"The file's commitment is not the one that was promised, {quoted(promised, 70)}."

    def check_checksum(self) -> Iterator[str]:
        if self._checksum != self.tail.checksum:
            yield "The checksum does not match: the file was changed after it was exported."

    def check_play(self) -> Iterator[str]:
        try:
            yield from self._check_drops(_ending(self.plan, self.head))
        except ArenaError as error:
            yield error.message

    def check_standings(self) -> Iterator[str]:
        state = _ending(self.plan, self.head)
        found = board(self.plan, state, self.head.entrants, self._results, state.round)
        yield from differences(self.head.standings, found, "standings", _STATISTICS)

    def _check_drops(self, state: moves.State) -> Iterator[str]:
        by_slot: dict[Slot, list[EpisodeRecord]] = defaultdict(list)
        for each in self.episodes:
            by_slot[each.round, each.drop].append(each)
        if len(self.tail.drops) != len(slots(self.plan.rounds)):
            raise ArenaError("The file does not hold one drop for each that the rounds call for.")
        if by_slot.keys() - set(slots(self.plan.rounds[: state.round])):
            raise ArenaError("An episode is on a drop that was never opened.")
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
        self, state: moves.State, slot: Slot, record: DropRecord, episodes: list[EpisodeRecord]
    ) -> Iterator[str]:
        dealt = self.plan.episode_on(slot, Drop.from_record(record))
        if len({each.entrant for each in episodes}) < len(episodes):
            raise ArenaError("an entrant has two attempts at it.")
        first = []
        for each in episodes:
            try:
                first.append(self._check_episode(state, dealt, each))
            except ArenaError as error:
                yield f"{_label(each)}, {error.message}"
        if len(first) == len(episodes):
            yield from self._check_grades(slot, record, episodes, first)

    def _check_grades(
        self, slot: Slot, record: DropRecord, episodes: list[EpisodeRecord], first: list[EpisodeResult]
    ) -> Iterator[str]:
        """Those that were first recorded, those of each correction, and those that stand."""
        corrections = [each for each in self.head.amendments if each.slot == slot and each.spec.cells]
        latest, label = first, f"Round {slot[0]}, drop {slot[1]}: amended results"
        for count, amendment in enumerate(corrections, 1):
            judged = self.plan.episode_on(
                slot, Drop.from_record(corrected(record, slot, corrections[:count]))
            )
            grades = [regrade(judged, each.steps) for each in episodes]
            latest = [replace(old, grade=grade) for old, grade in zip(first, grades, strict=True)]
            yield from differences(amendment.results, latest, label)
        for each, old, new in zip(episodes, first, latest, strict=True):
            first_grade = old.grade if corrections else None
            yield from differences(each.grade, new.grade, f"{_label(each)}: grade")
            yield from differences(each.first_grade, first_grade, f"{_label(each)}: first_grade")
        self._results += latest

    def _check_episode(self, state: moves.State, dealt: Episode, record: EpisodeRecord) -> EpisodeResult:
        if self.head.entrants[record.entrant - 1 : record.entrant] != [record.name] or record.entrant < 1:
            raise ArenaError(f"is not entrant {record.entrant}.")
        if record.counts != state.counts(record.name, (record.round, record.drop)):
            raise ArenaError("`counts` is not what the amendments and disqualifications make it.")
        grade = retry(dealt, record.steps, execute=self.execute)
        return EpisodeResult(
            entrant=record.entrant, round=record.round, drop=record.drop, steps=len(record.steps), grade=grade
        )


def _ending(plan: Plan, head: Head) -> moves.State:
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
    state = moves.State(phase=head.phase, deadlines=(0.0,) * opened, closed=closed, disqualified=barred)
    for amendment in head.amendments:
        state = moves.amend(plan, state, amendment).state
    return state


def _label(episode: EpisodeRecord) -> str:
    return f"{quoted(episode.name)} in round {episode.round}, drop {episode.drop}"
