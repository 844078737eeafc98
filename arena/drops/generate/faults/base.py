"""What every fault has in common."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.recoverability import Witnesses, is_derivable
from arena.drops.random_stream import Stream
from arena.table.column import differ
from arena.wire.cells import Cell
from arena.wire.errors import unknown

# A draw divides evenly by any small number of options.
DRAW = 720_720 * 10**6
Rules = Mapping[str, Rule]


class Fault(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    """One `[[tables.faults]]` entry of a task file."""

    family: ClassVar[str]
    share: Annotated[float, Meta(gt=0, le=1, description="Of the rows; at least one row")]
    by: Annotated[str | None, Meta(description="Fill one value of this column after another")] = None
    batch: Annotated[bool, Meta(description="Fall on a run of records that were made in a row")] = False

    def count(self, rows: int) -> int:
        return max(1, int(self.share * rows + 0.5))

    def rows_added(self, rows: int) -> int:
        """How many of the `rows` that are dealt this fault adds."""
        return 0

    def problem(self, rules: Rules) -> str | None:
        """Why an agent could not repair this fault under these rules, if it could not."""
        return None

    def destroys(self, rules: Rules) -> tuple[str, ...]:
        """The columns in which it leaves cells that do not tell their own value."""
        return ()

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        """Put the fault into a table that will be dealt with `rows` rows."""
        raise NotImplementedError

    def placed(self, rows: Sequence[int], draft: Draft, stream: Stream) -> Iterator[int]:
        """`rows`, in the order in which the fault falls on them."""
        if not self.batch and self.by is None:
            return stream.one_by_one(rows)
        order = stream.shuffled(rows)
        if self.batch:
            start = stream.below(draft.real_rows, 1)[0]
            order.sort(key=lambda row: (draft.origin[row] - start) % draft.real_rows)
        if self.by is not None:
            sources = {row: draft.true_cell(self.by, row) for row in order}
            turn = {source: at for at, source in enumerate(dict.fromkeys(sources.values()))}
            order.sort(key=lambda row: turn[sources[row]])
        return iter(order)


class ColumnFault(Fault, frozen=True, kw_only=True):
    column: str

    def problem(self, rules: Rules) -> str | None:
        if self.column not in rules:
            return unknown("column", self.column, rules)
        needed = self.lacks(rules)
        return needed and f"Nothing tells an agent how to repair it: give column {self.column!r} {needed}."

    def lacks(self, rules: Rules) -> str | None:
        return self.needs(rules[self.column])

    def needs(self, rule: Rule) -> str | None:
        """What the column's rule lacks for the repair to be determined."""
        return None

    def secured(self, draft: Draft, stream: Stream, *, misleading: bool) -> Iterator[tuple[int, int]]:
        """Real rows whose value other cells will still tell, each with a random draw."""
        witnesses = Witnesses(draft, self.column, stream.fork("witnesses"))
        rows = self.placed(range(draft.real_rows), draft, stream)
        safe = (real for real in rows if witnesses.secure(real, misleading=misleading))
        count = self.count(draft.real_rows)
        return zip(islice(safe, count), stream.below(DRAW, count), strict=False)


class Disguise(ColumnFault, frozen=True, kw_only=True):
    """A fault that writes a value in another way, from which the value can be read back."""

    layer: ClassVar[Layer] = Layer.SPELLING

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        """The cell in disguise, or as it is if it could not be read back. `draw` is random."""
        raise NotImplementedError

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        cells, layers, rule = draft.cells[self.column], draft.layers[self.column], draft.rules[self.column]
        order = self.placed(range(len(cells)), draft, stream)
        layer, disguised, wanted = self.layer, self.disguised, self.count(len(cells))
        draws = stream.endless(DRAW, wanted)
        shown: dict[int, Cell] = {}
        for row in order:
            if (cell := cells[row]) is None or layers[row] >= layer:
                continue
            if differ(new := disguised(cell, next(draws), rule, draft), cell):
                shown[row] = new
                if len(shown) == wanted:
                    break
        draft.disguise(self.family, self.column, shown, layer)


class Loss(ColumnFault, frozen=True, kw_only=True):
    """A fault that destroys a value. If other cells can tell it they will; else a policy gives the truth."""

    # Whether what is left says that there is no value, rather than being an invalid one.
    blank: ClassVar[bool] = False

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        """What is shown in place of the true cell. `draw` is random."""
        raise NotImplementedError

    def policy_needed(self, rule: Rule) -> str | None:
        """What the column's rule lacks, if no other cell tells the value."""
        if rule.if_invalid == "null":
            return "`if_missing`" if rule.required and rule.if_missing is None else None
        return None if rule.if_invalid == "drop_row" else '`if_invalid` of "null" or "drop_row"'

    def lacks(self, rules: Rules) -> str | None:
        rule = rules[self.column]
        if not is_derivable(self.column, rules):
            return self.needs(rule) or self.policy_needed(rule)
        if rule.if_invalid in ("clamp", "absolute") and not self.blank:
            return "another `if_invalid`, as other cells tell the value"
        return self.needs(rule)

    def destroys(self, rules: Rules) -> tuple[str, ...]:
        return (self.column,)

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        truth, rule = draft.truth[self.column], draft.rules[self.column]
        told = is_derivable(self.column, draft.rules)
        victims = (
            self.secured(draft, stream, misleading=not self.blank) if told else self.spare(draft, stream)
        )
        for real, draw in victims:
            cell = self.wreck(truth[real], draw, rule)
            layer = Layer.SPELLING if self.blank or isinstance(cell, str) else Layer.SIGN
            draft.hide(self.family, self.column, real, cell, layer)
            if not told:
                draft.give_up(self.family, self.column, real, None if self.blank else cell)

    def spare(self, draft: Draft, stream: Stream) -> Iterator[tuple[int, int]]:
        """Real rows that may lose this column's value for good, each with a random draw. One keeps it."""
        free = draft.free(self.column, but=draft.reserved)
        rows = islice(self.placed(free, draft, stream), 1, None)
        return zip(rows, stream.below(DRAW, self.count(draft.real_rows)), strict=False)
