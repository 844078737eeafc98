"""Which engine this is. Two engines of one name turn the same action into the same effects."""

import sqlite3
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version

# The releases of these libraries change what an operation makes of a value.
_DECISIVE = ("clean-arena", "ftfy", "phonenumbers")
_SQLITE = ", sqlite "


@cache
def engine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _DECISIVE)
    return f"{libraries}{_SQLITE}{sqlite3.sqlite_version}"


def acts_alike(engines: Iterable[str], *, with_sql: bool) -> bool:
    """Whether this engine does what each of `engines` did. SQLite's version matters only `with_sql`."""
    if with_sql:
        return set(engines) <= {engine()}
    libraries = engine().rpartition(_SQLITE)[0]
    return all(name.rpartition(_SQLITE)[0] == libraries for name in engines)
