"""Patterns from agents and task files. They run on RE2, which never backtracks."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import re2

from arena.wire.errors import BadAction
from arena.wire.spelling import one_line, quoted

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 2 << 20

_ESCAPE = re.compile(r"\\(g<\w+>|.?)", re.DOTALL)
_ESCAPED_CHARACTERS = {"\\": "\\", "n": "\n", "r": "\r", "t": "\t"}


@lru_cache(maxsize=128)
def compile_pattern(pattern: str) -> Any:
    if "C" in _ESCAPE.findall(pattern):
        raise BadAction(r"`\C` matches a byte, and would split a character. Use `.` instead.")
    try:
        return re2.compile(pattern, _OPTIONS)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise BadAction(
            f"The pattern is not valid RE2 (no look-around, no back-references): {one_line(reason)}"
        ) from None


def substitution(pattern: str, replacement: str) -> Callable[[str], str]:
    """A function that replaces every match in a text.

    The library's own `sub` garbles a replacement that is not ASCII, and replaces an empty match twice.
    """
    compiled = compile_pattern(pattern)
    parts = [
        _meaning(piece, compiled) if index % 2 else piece
        for index, piece in enumerate(_ESCAPE.split(replacement))
    ]

    def substitute(text: str) -> str:
        pieces, previous = [], (-1, 0)
        for match in compiled.finditer(text):
            if match.span() != previous:
                pieces.append(text[previous[1] : match.start()])
                pieces += [
                    part if isinstance(part, str) else match[part] or "" for part in parts if part != ""
                ]
                previous = match.span()
        return "".join(pieces) + text[previous[1] :]

    return substitute


def _meaning(escape: str, compiled: Any) -> str | int:
    """What follows a backslash in a replacement, as a character or as the number of a group."""
    groups: dict[str, int] = {str(number): number for number in range(compiled.groups + 1)}
    groups |= compiled.groupindex
    if escape in _ESCAPED_CHARACTERS:
        return _ESCAPED_CHARACTERS[escape]
    if (name := escape.removeprefix("g<").removesuffix(">")) in groups:
        return groups[name]
    raise BadAction(
        f"The replacement has a backslash before {quoted(escape)}, which is none of the pattern's "
        rf"{compiled.groups} groups. Write \1 or \g<name> for a group, and \\ for a backslash."
    )
