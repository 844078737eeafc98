"""What tables and columns are called in SQL, and the reading of names in a statement."""

import re
from collections.abc import Iterable

ROW = "_row"

_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
_FIRST_WORD = re.compile(rf"(?:\s|{_COMMENT})*+(\w*)", re.DOTALL)
_QUOTED = re.compile(rf"""{_COMMENT}|'[^']*'?|`[^`]*`?|\[[^\]]*\]?|"((?:[^"]|"")*+)"|".*""", re.DOTALL)


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def column_names(names: Iterable[str]) -> dict[str, str]:
    """The names, keyed by what SQL calls them. One that SQLite would take for another gets a number."""
    return _distinct({name: name for name in names}, reserved=[ROW])


def table_names(names: Iterable[str]) -> dict[str, str]:
    """As `column_names`. SQLite also keeps the names that start with `sqlite_` for itself."""
    wanted = {name: "_" + name if _folded(name).startswith(b"sqlite_") else name for name in names}
    return _distinct(wanted, reserved=[])


def _distinct(wanted: dict[str, str], reserved: list[str]) -> dict[str, str]:
    taken = set(map(_folded, reserved))
    spoken_for = set(map(_folded, wanted.values()))
    given = {}
    for name, stem in wanted.items():
        candidate = stem = stem.replace("\0", " ")
        number = 1
        while _folded(candidate) in taken or (number > 1 and _folded(candidate) in spoken_for):
            number += 1
            candidate = f"{stem}_{number}"
        taken.add(_folded(candidate))
        given[candidate] = name
    return given


def _folded(name: str) -> bytes:
    """SQLite ignores the case of ASCII letters, and of no others."""
    return name.encode().lower()


def first_word(query: str) -> str:
    """In capitals, after any comments. Empty if the statement starts with something else."""
    match = _FIRST_WORD.match(query)
    assert match is not None
    return match[1].upper()


def with_strict_names(query: str) -> str:
    """The statement with each `"name"` in backticks.

    SQLite reads a misspelt `"name"` as text, and would quietly write it into every row.
    """

    def strict(token: re.Match[str]) -> str:
        return token[0] if token[1] is None else quote(token[1].replace('""', '"'))

    return _QUOTED.sub(strict, query)
