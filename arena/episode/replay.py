"""A logged episode, gone through again with the truth in hand."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import msgspec
from msgspec.structs import astuple

from arena.episode.dialects import translate
from arena.episode.scene import Comparison, cut_short, every_column
from arena.episode.state import Episode
from arena.episode.step import replay
from arena.table.operations.target import aim
from arena.wire import operations as op
from arena.wire.effects import RowsDropped
from arena.wire.errors import ArenaError, BadAction
from arena.wire.records import Entry
from arena.wire.replays import Counts, Replay, ReplayStep, Scene, SceneQuery


class Playback:
    def __init__(self, entrant: str, dealt: Episode, entries: Sequence[Entry]) -> None:
        self._drop = dealt.drop
        self._episodes = list(accumulate(entries, replay, initial=dealt))
        steps: list[ReplayStep] = []
        for step in range(len(self._episodes)):
            steps.append(self._summary(step, steps[-1].table if steps else dealt.table.name))
        self.replay = Replay(
            entrant=entrant,
            task=self._drop.task,
            tables=list(self._drop.tables),
            steps=steps,
            grade=self._episodes[-1].position.grade,
        )
        rows = sum(map(len, self._drop.tables.values()))
        # About how many cells it keeps in memory: a step shares all but the columns that it changed.
        self.size = self._drop.size + rows * sum(len(entry.effects) for entry in entries) + 20 * len(entries)

    def scene(self, query: SceneQuery) -> Scene:
        step, last = query.step, len(self._episodes) - 1
        if step > last:
            raise ArenaError(f"The steps of this episode are numbered from 0 to {last}.", "NOT_FOUND")
        return self._comparison(step).scene(query, self.replay.steps[step].table)

    def _summary(self, step: int, earlier_table: str) -> ReplayStep:
        position, entry = self._episodes[step].position, self._episodes[step].last
        comparison = self._comparison(step)
        counts = {table: comparison.counts(table) for table in comparison.worked_on}
        by_table = {table: each for table, each in counts.items() if each != Counts()}
        return ReplayStep(
            action=cut_short(msgspec.json.encode(entry.action).decode()) if entry else "",
            ok=entry is None or entry.result.ok,
            message=cut_short(entry.result.message) if entry else "Dealt.",
            table=next(iter(by_table or counts), None) or self._aimed_at(step) or earlier_table,
            counts=_added_up(by_table.values()),
            by_table=by_table,
            errors=position.errors,
            score=max(0.0, position.error_drop),
            check_score=position.check_score,
        )

    def _comparison(self, step: int) -> Comparison:
        before, after = self._episodes[max(0, step - 1)], self._episodes[step]
        return Comparison(self._drop, before.position.tables, after.position.tables, self._worked_on(step))

    def _worked_on(self, step: int) -> dict[str, set[str]]:
        """The tables that a step changed or was meant to, with their columns. The last is meant for all."""
        entry, tables = self._episodes[step].last, self._episodes[step].position.tables
        if entry is None:
            return {}
        if entry.done:
            return every_column(tables)
        before = self._episodes[step - 1].position.tables
        worked_on: dict[str, set[str]] = {name: set() for name in tables if tables[name] is not before[name]}
        for effect in entry.effects:
            if not isinstance(effect, RowsDropped):
                worked_on[effect.table].add(effect.column)
        column = entry.action.get("column")
        if entry.result.changed is not None and not entry.effects and isinstance(column, str):
            table = self._aimed_at(step)
            return {table: {column}} if table else {}
        return worked_on

    def _aimed_at(self, step: int) -> str | None:
        """The table that a step's action was about, if it was about one."""
        entry = self._episodes[step].last
        if entry is None:
            return None
        if entry.select is not None:
            return entry.select
        before = self._episodes[step - 1]
        try:
            operation = next(iter(translate(entry.action, before)), None)
            if isinstance(operation, op.View) and operation.failing is not None:
                tables = {check.id: check.table for check in self._drop.checklist.checks}
                return tables.get(operation.failing)
            if isinstance(operation, op.Reading | op.Edit | op.ApplyFormula | op.FlagRow):
                return aim(before.position.tables, self._drop.brief, operation, before.selected).table.name
        except BadAction:
            pass
        return None


def _added_up(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*map(astuple, counts), strict=True)))
