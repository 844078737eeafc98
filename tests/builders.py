"""Tables, drops and episodes from literals."""

from functools import cache

import msgspec

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import NATIVE
from arena.episode.replies import step_reply
from arena.episode.state import Identity, begin
from arena.episode.step import step
from arena.wire.brief import Brief
from arena.wire.records import ColumnRecord, TableRecord

IDENTITY = Identity("label", "key")
TASKS = ("customer_contacts", "sales_transactions", "hr_reconciliation")
EXPERT = ("expert_people", "expert_ledger", "expert_sensors", "expert_mixed")
RANKED = ("ranked_contacts", "ranked_ledger", "ranked_registry", "ranked_orders")


def table_of(dirty, truth=None, *, name="t", origin=None, faults=(), rules=None, unique=(), min_rows=0):
    """A table's record and brief. `dirty` and `truth` map columns to cells; truth defaults to dirty."""
    truth = {**dirty, **(truth or {})}
    columns = [ColumnRecord(column, cells, truth[column]) for column, cells in dirty.items()]
    origin = list(range(len(columns[0].dirty))) if origin is None else origin
    column_rules = [{"name": column, **(rules or {}).get(column, {})} for column in dirty]
    brief = {"name": name, "min_rows": min_rows, "columns": column_rules, "unique": unique}
    return TableRecord(name, columns, origin, list(faults)), brief


def drop_of_tables(*tables, max_steps=100, compare="typed", locale=None):
    brief = {"description": "", "compare": compare, "locale": locale or {}, "tables": [t for _, t in tables]}
    return Drop("literal", 1, 0, max_steps, msgspec.convert(brief, Brief), [record for record, _ in tables])


def drop_of(dirty, truth=None, *, max_steps=100, compare="typed", locale=None, **table):
    """A drop of one table, called `t`."""
    return drop_of_tables(
        table_of(dirty, truth, **table), max_steps=max_steps, compare=compare, locale=locale
    )


@cache
def dealt(task, seed=0, rows=None):
    """A drop of a built-in task."""
    return deal(Catalogue().get(task), seed, rows)


def typed(cells):
    """Cells in a form that tells `1`, `1.0` and `True` apart when compared."""
    return [(type(cell), cell) for cell in cells]


class Game:
    """An episode that moves on as it is played: `game("standardize", column="a", method="trim")`."""

    def __init__(self, drop, feedback="truth"):
        self.episode = begin(drop, NATIVE, feedback)
        self.outcomes = []

    def __call__(self, op, **fields):
        return self.send({"op": op, **fields}).result

    def send(self, action):
        self.episode, outcome = step(self.episode, action)
        self.outcomes.append(outcome)
        return outcome

    @property
    def position(self):
        return self.episode.position

    def table(self, name=None):
        return self.position.tables[name or next(iter(self.position.tables))]

    def cells(self, column, table=None):
        return self.table(table).cells(column)

    def rows(self, table=None):
        return self.table(table).rows.tolist()

    def reply(self, identity=IDENTITY):
        """The answer to the last step, as JSON."""
        return msgspec.json.encode(step_reply(self.episode, identity, self.outcomes[-1]))


def game_of(dirty, truth=None, *, feedback="truth", **drop):
    return Game(drop_of(dirty, truth, **drop), feedback)
