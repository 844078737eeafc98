"""A task, as its TOML file states it."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from arena.checks.equality import is_numeric
from arena.checks.formula import decimals_of
from arena.checks.report import Checklist
from arena.drops.column_rules import Rule
from arena.drops.generate.columns import AnyGenerator, Arithmetic, Join, Template
from arena.drops.generate.decoys import AnyDecoy
from arena.drops.generate.faults import AnyFault
from arena.drops.generate.faults.missing import DisguisedNull
from arena.drops.generate.worlds import WorldGenerator
from arena.drops.random_stream import Stream
from arena.drops.tasks.expert_spec import Observing, Sources
from arena.drops.tasks.packs import Expression, Kind, Pack
from arena.drops.tasks.variants import Variants
from arena.table.memo import once
from arena.wire.brief import ColumnRule, Locale, Name
from arena.wire.cells import Cell
from arena.wire.hosting import TaskInfo

TASK_ID = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z"
MAX_ROWS = 1_000_000


class ColumnSpec(Rule, frozen=True, kw_only=True):
    generate: AnyGenerator | WorldGenerator | None = None
    hidden: Annotated[bool, Meta(description="Made only so that other columns can be made from it")] = False
    # The rest are for expert tasks.
    kinds: Annotated[tuple[Kind, ...], Meta(description="Which entries of a pack fit it")] = ()
    evidence: Annotated[tuple[Expression, ...], Meta(description="SQL that gives it from other cells")] = ()
    untold: Annotated[bool, Meta(description="The brief leaves out its `formula` or `determined_by`")] = False
    withheld: Annotated[bool, Meta(description="No source reports it")] = False

    def all_kinds(self) -> set[str]:
        """Those that it names, and those that follow from its rule."""
        sort = "number" if is_numeric(self) else "date" if self.type == "date" else "text"
        kinds: set[str] = {"any", *self.kinds}
        if "time" not in kinds:
            kinds.add(sort)
        if self.format is not None:
            kinds.add(self.format)
        if self.allowed is not None:
            kinds.add("category")
        return kinds

    def published(self) -> ColumnRule:
        rule = Rule.published(self)
        return replace(rule, formula=None, determined_by=()) if self.untold else rule

    def generator(self) -> AnyGenerator | WorldGenerator | None:
        """The one given, else the one that the column's rule implies."""
        if self.generate is not None:
            return self.generate
        if self.copy_of is not None:
            return Join(**asdict(self.copy_of))
        if self.formula is not None:
            return Arithmetic(text=self.formula, decimals=decimals_of(self))
        return None if self.composed is None else Template(**asdict(self.composed))


def column_specs(rules: Iterable[ColumnRule]) -> tuple[ColumnSpec, ...]:
    return tuple(ColumnSpec(**asdict(rule)) for rule in rules)


class Sheet(Struct, frozen=True, forbid_unknown_fields=True):
    """A fixed table. In a task file it is the name of a JSON file beside it."""

    columns: list[str]
    rows: list[list[Cell]]

    def by_column(self) -> dict[str, list[Cell]]:
        return {name: [row[at] for row in self.rows] for at, name in enumerate(self.columns)}


class Pair(Struct, frozen=True, forbid_unknown_fields=True):
    """Real dirty data and its truth, row for row."""

    dirty: Sheet
    truth: Sheet


class TableSpec(Struct, frozen=True, kw_only=True, dict=True, forbid_unknown_fields=True):
    name: Name
    columns: Annotated[tuple[ColumnSpec, ...], Meta(min_length=1)]
    scale: Annotated[float, Meta(gt=0, le=10, description="Its rows, as a multiple of the task's")] = 1
    floor: Annotated[float, Meta(ge=0, le=1, description="The share of dealt rows that must remain")] = 0.7
    unique: tuple[tuple[str, ...], ...] = ()
    faults: tuple[AnyFault, ...] = ()
    decoys: tuple[AnyDecoy, ...] = ()
    shuffle_columns: bool = False
    pair: Pair | None = None
    clean: Annotated[Sheet | None, Meta(description="A real table, into which `faults` are dealt")] = None
    dirty: Annotated[Sheet | None, Meta(description="A real table whose truth nobody knows")] = None
    observed: Observing | UnsetType = UNSET

    @property
    def observing(self) -> Observing:
        return self.observed or Observing()

    @property
    def is_hidden(self) -> bool:
        """In an expert task, such a table is a vocabulary for the others to draw on."""
        return all(column.hidden for column in self.columns)

    @property
    def sheet(self) -> Sheet | None:
        """The fixed table, if there is one rather than generators."""
        return self.pair.dirty if self.pair else self.clean or self.dirty

    def generate(self, rows: int, stream: Stream, made: dict[str, list[Cell]]) -> dict[str, list[Cell]]:
        """The table's true columns, beside those of the earlier tables in `made`."""
        clean = dict(made)
        for column in self.columns:
            generator = column.generator()
            assert generator is not None
            clean[column.name] = generator.generate(rows, stream.fork("column", column.name), clean)
            for index, decoy in enumerate(self.decoys):
                if column.name in decoy.touches():
                    decoy.plant(clean[column.name], stream.fork("decoy", index))
        return clean

    def rules(self) -> tuple[ColumnRule, ...]:
        """What the brief holds as data."""
        return tuple(column.published() for column in self.columns if not column.hidden)

    def full_rules(self) -> tuple[Rule, ...]:
        return self._full_rules

    @once
    def _full_rules(self) -> tuple[Rule, ...]:
        return tuple(self._full_rule(column) for column in self.columns if not column.hidden)

    def _full_rule(self, column: ColumnSpec) -> Rule:
        nulls = (f for f in self.faults if isinstance(f, DisguisedNull) and f.column == column.name)
        keys = {key: getattr(column, key) for key in Rule.__struct_fields__}
        keys["null_marks"] = tuple(dict.fromkeys(sum((f.values for f in nulls), column.null_marks)))
        return Rule(**keys)


class Task(Struct, frozen=True, kw_only=True, dict=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    id: Annotated[str, Meta(pattern=TASK_ID)]
    version: Annotated[int, Meta(ge=1)] = 1
    title: str = ""
    description: str = ""
    difficulty: str = "unrated"
    profile: str = "native"
    private: bool = False
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS)] = 100
    max_steps: Annotated[int, Meta(ge=1, le=10_000)] = 30
    locale: Locale = Locale()
    max_family_share: Annotated[float, Meta(gt=0, le=1, description="Of a drop's errors")] = 1
    tables: Annotated[tuple[TableSpec, ...], Meta(min_length=1)]
    # The other fields then hold the first option of each variant.
    variants: Variants | None = None
    # These stay out of a task's JSON unless given, so that a stored upload of an older task is unchanged.
    scoring: Literal[1, 2] | UnsetType = UNSET
    sources: Annotated[Sources, Meta(description="With these it is an expert task")] | UnsetType = UNSET
    packs: tuple[Pack, ...] | UnsetType = UNSET

    @property
    def shown_tables(self) -> list[TableSpec]:
        return [table for table in self.tables if not table.is_hidden]

    def copies(self, table: TableSpec) -> float:
        """In an expert task, the mean number of rows for each of a table's records."""
        assert self.sources
        return table.observing.copies or self.sources.copies(len(table.rules()))

    @property
    def key(self) -> str:
        return f"{self.id}@{self.version}"

    @property
    def pair(self) -> Pair | None:
        return self.tables[0].pair

    @property
    def is_fixed(self) -> bool:
        """Whether every drop takes its rows from one real table, so that drops can share answers."""
        return self.tables[0].sheet is not None

    @property
    def records(self) -> Sheet | None:
        """The true rows of a fixed table, which its drops share out."""
        return self.pair.truth if self.pair else self.tables[0].sheet

    @property
    def deals_faults(self) -> bool:
        """Whether each seed has its own faults. If not, the errors are real, and no seed changes them."""
        return self.pair is None and not self.checks_only

    @property
    def checks_only(self) -> bool:
        return self.tables[0].dirty is not None

    @once
    def checklists(self) -> dict[Hashable, Checklist]:
        """Kept by the dealer: the latest brief with its checks, for the next drops to share."""
        return {}

    def info(self) -> TaskInfo:
        sheet = self.tables[0].sheet
        return TaskInfo(
            id=self.id,
            version=self.version,
            title=self.title or self.id,
            description=self.description,
            difficulty=self.difficulty,
            profile=self.profile,
            rows=len(sheet.rows) if sheet else self.rows,
            max_steps=self.max_steps,
            private=self.private,
            checks_only=self.checks_only,
        )
