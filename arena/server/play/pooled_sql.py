"""Running a step's SQL in the process pool.

`step` cannot wait, so it is called twice. With `ask_for_sql` it checks the action and stops at the statement.
Then it is called with what `run_in_pool` returns.
"""

from collections.abc import Callable
from functools import partial

from arena.episode.step import RunSql, SqlOutput
from arena.server.limits.caller import RequestContext
from arena.server.limits.pool import ProcessPool
from arena.table import sql
from arena.table.table import Tables
from arena.wire.errors import BadAction


class SqlNeeded(Exception):
    def __init__(self, job: Callable[[], SqlOutput]) -> None:
        self.job = job


def ask_for_sql(tables: Tables, query: str, read_only: str | None) -> SqlOutput:
    raise SqlNeeded(partial(sql.run, tables, query, read_only))


async def run_in_pool(caller: RequestContext, pool: ProcessPool, job: Callable[[], SqlOutput]) -> RunSql:
    """Run the job of a `SqlNeeded`, and return a stand-in for `sql.run` that ends as it did."""
    try:
        output = await caller.unless_left(pool.run(caller, job))
    except BadAction as refusal:
        return partial(_refuse, refusal.message)
    return lambda *_: output


def _refuse(message: str, *_: object) -> SqlOutput:
    raise BadAction(message)
