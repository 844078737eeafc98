"""Which engine this is. Two engines of one name turn the same action into the same effects."""

import sqlite3
from functools import cache
from importlib.metadata import version

# The releases of these libraries change what an operation makes of a value.
_DECISIVE = ("clean-arena", "ftfy", "phonenumbers")


@cache
def engine() -> str:
    libraries = [f"{name} {version(name)}" for name in _DECISIVE]
    return ", ".join([*libraries, f"sqlite {sqlite3.sqlite_version}"])
