"""What a finder is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from arena.agents.evidence.fields import RECURRING, Field
from arena.wire.cells import Cell

# The confidence in a change that is likely right, but that only the table's owner can vouch for.
DOUBTFUL = 0.75
# A table with typos in this share of its rows is damaged, which makes its other oddities suspect.
_DAMAGED_SHARE = 0.02
# Knowing that a table is damaged counts for as much as this many more cases of a fault.
_WORTH_OF_DAMAGE = 4


class Proposal(Struct, frozen=True):
    """A new value for some cells of a column, which all hold one value. `rows` count from 0.

    `evidence` says in words what was counted. `confidence` estimates the chance that `value` is right.
    """

    column: str
    rows: tuple[int, ...]
    value: Cell
    evidence: str
    confidence: float


class Memory(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What an earlier table of the same kind showed: cells that a finder repaired, and the right values."""

    repairs: int = 0
    values: dict[str, int] = {}


class Context(Struct, frozen=True):
    """All the columns of a table, and how many typos have been found in it so far."""

    fields: Sequence[Field]
    typos: int = 0
    memory: Memory = Memory()

    @property
    def is_damaged(self) -> bool:
        return self.typos >= max(RECURRING, _DAMAGED_SHARE * len(self.fields[0].held))

    def recurrence(self, cases: float) -> float:
        """The confidence that so many like oddities are a fault: 0.4 for one, 0.91 for four."""
        cases += self.memory.repairs
        return cases**2 / (cases**2 + 1.5)

    def typo_recurrence(self, cases: float) -> float:
        """`recurrence` for a fault that is likelier in a damaged table."""
        return self.recurrence(cases + _WORTH_OF_DAMAGE * self.is_damaged)

    def others(self, field: Field) -> list[Field]:
        return [each for each in self.fields if each is not field]


class Finder(Struct, frozen=True):
    """One kind of evidence. `find` is pure, and `reason` holds for all that it proposes.

    A finder of `style` changes how a value is written, and one of `typos` shows that a table is damaged.
    `remembers` is how many of a column's right values it can use on a later table.
    """

    name: str
    reason: str
    find: Callable[[Field, Context], Iterable[Proposal]]
    style: bool = False
    typos: bool = False
    remembers: int = 0


class TableFinder(Struct, frozen=True):
    """A finder that weighs several columns at once, and may propose values for any of them."""

    name: str
    reason: str
    find: Callable[[Context], Iterable[Proposal]]


def replacing(field: Field, old: Cell, new: Cell, evidence: str, confidence: float) -> Proposal:
    """A proposal for every cell that holds `old`."""
    return Proposal(field.name, field.rows_with(old), new, evidence, confidence)


def surest(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Of several proposals for the same cells, the one with the most confidence."""
    best: dict[tuple[str, tuple[int, ...]], Proposal] = {}
    for proposal in proposals:
        cells = proposal.column, proposal.rows
        if cells not in best or proposal.confidence > best[cells].confidence:
            best[cells] = proposal
    return list(best.values())
