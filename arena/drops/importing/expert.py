"""Making an expert task whose hidden world is a host's clean table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from msgspec.structs import asdict, replace

from arena.checks.equality import is_numeric, normal_form
from arena.drops.deal import UnevenDrop, deal_with_habits
from arena.drops.importing import require_usable
from arena.drops.importing.choose_faults import NAME_OF_AN_ID, determinants_of
from arena.drops.importing.rules_from_truth import infer_rule, texts_in
from arena.drops.tasks.expert_spec import Event, Observing, Sources
from arena.drops.tasks.loader import built_in_pack
from arena.drops.tasks.packs import Kind, Pack
from arena.drops.tasks.spec import ColumnSpec, Sheet, TableSpec, Task
from arena.table.files.grid import counted
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text
from arena.wire.errors import ArenaError

_TOO_LITTLE = "too little evidence for a good expert task"

_SOURCES = (
    "archive",
    "branch",
    "head_office",
    "legacy",
    "partner",
    "portal",
    "scan",
    "spreadsheet",
    "survey",
)
_DESCRIPTION = "A real table, as several sources have reported it. Leave one true row for each record."
# A real table repeats itself far more than a generated world, so it gets the most dirt and copying there is.
_DIRT = 0.35
_COPIERS = 3
_MOST_DEALT_ROWS = 2800
_MAX_STEPS = 200
_TRIAL_SEEDS = 3

# Below the first of each pair a table is refused, and below the second its host is warned.
_FEWEST_ROWS, _ENOUGH_ROWS = 100, 300
_LEAST_DISTINCT, _ENOUGH_DISTINCT = 0.5, 0.9
_FEWEST_VARIED_COLUMNS = 3
_ENOUGH_CEILING = 0.7

# With a plus sign, padding or more digits than a float holds, it is a code and stays as it is written.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE]-[0-9]{1,2})?")
_MOST_DECIMALS = 6
_MOST_CHANGING_COLUMNS = 2

Columns = Mapping[str, Sequence[Cell]]


def expert_task(task_id: str, sheet: Sheet, packs: Sequence[Pack] = (), *, private: bool = True) -> Task:
    """`packs` join the built-in one. Raises `ArenaError` if the table holds too little evidence."""
    require_usable(task_id, sheet)
    rules = {name: _rule(name, cells) for name, cells in sheet.by_column().items()}
    columns = {
        name: [normal_form(c, rules[name]) for c in cells] for name, cells in sheet.by_column().items()
    }
    counts = {name: texts_in(cells) for name, cells in columns.items()}
    _require_evidence(sheet, counts)
    determinants = determinants_of(columns, counts)
    specs = tuple(
        replace(
            ColumnSpec(**asdict(rule)),
            kinds=_kinds(rule, counts[name]),
            determined_by=determinants.get(name, ()),
        )
        for name, rule in rules.items()
    )
    first = sheet.columns[0]
    related = {*determinants, *(by[0] for by in determinants.values())}
    table = TableSpec(
        name=task_id,
        columns=specs,
        unique=((first,),) if len(counts[first]) == len(sheet.rows) else (),
        clean=sheet,
        observed=Observing(events=_events({name: counts[name] for name in counts if name not in related})),
    )
    # An empty cell can take few faults.
    filled = sum(tally.total() for tally in counts.values()) / (len(sheet.rows) * len(sheet.columns))
    sources = Sources(
        names=_SOURCES,
        copiers=_COPIERS,
        dirt=max(0.02, round(_DIRT * filled, 3)),
        source_column=_free_name("source", sheet.columns),
        entered_column=_free_name("entered_at", sheet.columns),
    )
    return Task(
        id=task_id,
        description=_DESCRIPTION,
        difficulty="expert",
        private=private or any(pack.private for pack in packs),
        rows=min(len(sheet.rows), int(_MOST_DEALT_ROWS / sources.copies(len(specs)))),
        max_steps=_MAX_STEPS,
        tables=(table,),
        scoring=2,
        sources=sources,
        packs=(built_in_pack(), *packs),
    )


def trial_ceiling(task: Task, note: Callable[[str], None]) -> float:
    """The mean ceiling of a few drops of an imported task. `note` is told of each weakness of its table.

    Raises `ArenaError` if a drop cannot be dealt.
    """
    assert task.records is not None
    try:
        drops = [deal_with_habits(task, seed)[0] for seed in range(_TRIAL_SEEDS)]
    except UnevenDrop:
        raise _too_little(
            "too few of its cells can take a habit, as an empty one or long prose cannot"
        ) from None
    ceiling = fmean(drop.ceiling or 0 for drop in drops)
    for weakness in _weaknesses(task.records, ceiling):
        note(f"This table may hold {_TOO_LITTLE}: {weakness}.")
    return ceiling


def _weaknesses(sheet: Sheet, ceiling: float) -> Iterator[str]:
    """In words, each reason why a task that can be dealt may still be a poor one."""
    if len(sheet.rows) < _ENOUGH_ROWS:
        yield f"{len(sheet.rows)} rows leave room for few habits, and {_ENOUGH_ROWS} or more are better"
    if _distinct_share(sheet) < _ENOUGH_DISTINCT:
        yield f"{1 - _distinct_share(sheet):.0%} of its rows repeat another, and pass for duplicates"
    if ceiling < _ENOUGH_CEILING:
        yield f"its ceiling is {ceiling:.2f}, under {_ENOUGH_CEILING}: add columns that bear on each other"


def _require_evidence(sheet: Sheet, counts: Mapping[str, Counter[str]]) -> None:
    varied = sum(len(tally) > 1 for tally in counts.values())
    if len(sheet.rows) < _FEWEST_ROWS:
        reason = f"it has {counted(len(sheet.rows), 'row')}, and habits need {_FEWEST_ROWS} to show in"
    elif varied < _FEWEST_VARIED_COLUMNS:
        reason = (
            f"its values vary in {counted(varied, 'column')}, and linking rows takes {_FEWEST_VARIED_COLUMNS}"
        )
    elif _distinct_share(sheet) < _LEAST_DISTINCT:
        reason = "most of its rows repeat another, so nobody could tell a record from a duplicate"
    else:
        return
    raise _too_little(reason)


def _too_little(reason: str) -> ArenaError:
    return ArenaError(f"This table holds {_TOO_LITTLE}: {reason}. It can still be imported without --expert.")


def _distinct_share(sheet: Sheet) -> float:
    return len({tuple(map(as_text, row)) for row in sheet.rows}) / len(sheet.rows)


def _rule(name: str, cells: Sequence[Cell]) -> ColumnRule:
    rule, texts = infer_rule(name, cells, cells), texts_in(cells)
    if not texts or not all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return rule if rule.type == "date" else replace(rule, type="text")
    numbers = list(map(float, texts))
    rule = ColumnRule(name=name, required=rule.required, min=0 if min(numbers) >= 0 else None)
    if all(number.is_integer() for number in numbers):
        return replace(rule, type="integer")
    decimals = max(len(as_text(number).partition(".")[2]) for number in numbers)
    return replace(rule, type="number", decimals=decimals if decimals <= _MOST_DECIMALS else None)


def _kinds(rule: ColumnRule, counts: Counter[str]) -> tuple[Kind, ...]:
    """What the column looks like, which decides the changes that may be dealt into it."""
    if rule.type == "integer":
        is_unique = len(counts) == counts.total()
        return ("identifier",) if is_unique or NAME_OF_AN_ID.search(rule.name) else ("count", "measure")
    if is_numeric(rule):
        return ("money", "measure") if rule.decimals == 2 else ("measure",)
    if rule.type == "date" or rule.format is not None or not counts:
        return ()
    if all(text.isascii() and text.isdigit() for text in counts):
        return ("digits",)
    characters = "".join(counts)
    return ("code",) if 4 * sum(map(str.isdigit, characters)) > len(characters) else ("name", "address")


def _events(counts: Mapping[str, Counter[str]]) -> tuple[Event, ...]:
    """An old value is another record's, so only a column whose values recur anyway may change over time."""
    events = []
    for name, tally in counts.items():
        if 1 < len(tally) < tally.total() / 10:
            events.append(Event(share=0.25, before={name: name}))
    return tuple(events[:_MOST_CHANGING_COLUMNS])


def _free_name(name: str, taken: Sequence[str]) -> str:
    while name in map(str.lower, taken):
        name = f"row_{name}"
    return name
