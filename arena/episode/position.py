"""The tables at one moment of an episode, with all that is worked out from them."""

from arena.checks.report import Report, check_score
from arena.drops.drop import Drop
from arena.referee import grading
from arena.referee.checks_only import grade_by_checks
from arena.table.reading import summarise
from arena.table.table import Tables
from arena.wire.observation import Grade, TableSummary
from arena.wire.records import Flag


class Position:
    """Immutable. Each figure is worked out when first wanted, from the earlier position's if possible.

    Positions form a chain back to the dealt one, which is what makes undo free.
    """

    def __init__(
        self, drop: Drop, tables: Tables, earlier: "Position | None" = None, flag: Flag | None = None
    ) -> None:
        self.drop = drop
        self.tables = tables
        self.earlier = earlier
        self.flags: tuple[Flag, ...] = (earlier.flags if earlier else ()) + ((flag,) if flag else ())
        self._dealt = earlier and earlier.dealt
        self._report: Report | None = None if earlier else drop.report
        self._summaries: list[TableSummary] | None = None
        self._errors: int | None = None
        self._grade: Grade | None = None

    @property
    def dealt(self) -> "Position":
        return self._dealt or self

    @property
    def report(self) -> Report:
        if self._report is None:
            assert self.earlier is not None
            self._report = self.drop.checklist.run(self.tables, self.earlier._report)
        return self._report

    @property
    def check_score(self) -> float:
        return check_score(self.drop.report, self.report)

    @property
    def summaries(self) -> list[TableSummary]:
        if (summaries := self._summaries) is None:
            known = {}
            if self.earlier is not None and (earlier := self.earlier._summaries) is not None:
                known = {each.name: (self.earlier.tables[each.name], each) for each in earlier}
                # Only an undo wants them again, and they are an eighth of a small episode's memory.
                self.earlier._summaries = None
            summaries = [summarise(table, known.get(name)) for name, table in self.tables.items()]
            self._summaries = summaries
        return summaries

    @property
    def errors(self) -> int:
        """From the truth, as are `error_drop` and `grade`: none may reach a competitor."""
        if self._errors is None:
            self._errors = grading.count_errors(self.drop, self.tables)
        return self._errors

    @property
    def error_drop(self) -> float:
        return grading.error_drop(self.dealt.errors, self.errors)

    @property
    def grade(self) -> Grade:
        if self._grade is None:
            judge = grade_by_checks if self.drop.checks_only else grading.grade
            self._grade = judge(self.drop, self.report)
        return self._grade
