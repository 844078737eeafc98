"""Patterns from agents and task files. They run on RE2, which never backtracks."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import re2

from arena.table.remembering import for_short_texts
from arena.wire.errors import BadAction
from arena.wire.spelling import one_line, quoted

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 2 << 20

_ESCAPE = re.compile(r"\\(g<\w+>|.?)", re.DOTALL)
_ESCAPED_CHARACTERS = {"\\": "\\", "n": "\n", "r": "\r", "t": "\t"}

# One search is linear, but each match starts another, which may read to the end of the text again. So a step
# has a budget, of a few seconds at worst. The unit is one character against one instruction of the pattern.
MAX_WORK = 300_000_000
_MATCH_WORK = 1_000
_GROUP_WORK = 100
# What a short cell needs is free, so that the size of a table alone never refuses a step.
_FREE_CHARACTERS = 100
_FREE_MATCHES = 12
_FREE_GROUPS = 4
_REPEAT = re.compile(r"[*+{]")
_RUN_OF_ONE_CLASS = re.compile(r"(?:\[(?:[^\]\\]|\\.)+\]|\\p\w|\\.|[^\\])(?:[*+]|\{\d,\})?")

_DIGIT = re.compile("[0-9]")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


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


@lru_cache(maxsize=32)
def whole_match(pattern: str) -> Callable[[str], bool]:
    """A test of whether the pattern matches a text from end to end.

    A set of one pattern answers without making a match object, in a tenth of the time.
    """
    match = compile_pattern(pattern).fullmatch
    patterns = re2.Set.FullMatchSet(_OPTIONS)
    # A set needs room for an automaton, which the largest patterns do not leave.
    with suppress(re2.error):
        patterns.Add(pattern)
        patterns.Compile()
        match = patterns.Match
    matches = for_short_texts(lambda text: match(text.encode()) is not None)
    if _DIGIT.search(pattern):
        return matches
    # With no digit in it, even in a code, a pattern takes all ten alike: so serial numbers share one answer.
    return lambda text: matches(text.encode().translate(_DIGITS_AS_ZEROS).decode())


def substitution(pattern: str, replacement: str) -> Callable[[str], str]:
    """A function that replaces every match in a text. All its calls together do at most `MAX_WORK`.

    The library's own `sub` garbles a replacement that is not ASCII, and replaces an empty match twice.
    """
    compiled = compile_pattern(pattern)
    parts = [
        _meaning(piece, compiled) if index % 2 else piece
        for index, piece in enumerate(_ESCAPE.split(replacement))
    ]

    budget = _Budget(pattern, compiled.programsize, sum(isinstance(part, int) for part in parts))

    def substitute(text: str) -> str:
        pieces, previous = [], (-1, 0)
        budget.spend(len(text), 0)
        for count, match in enumerate(compiled.finditer(text), 1):
            span = match.span()
            budget.spend(len(text) - span[1], count)
            if span != previous:
                pieces.append(text[previous[1] : span[0]])
                pieces += [
                    part if isinstance(part, str) else match[part] or "" for part in parts if part != ""
                ]
                previous = span
        return "".join(pieces) + text[previous[1] :]

    return substitute


class _Budget:
    """Counts work, not time, so that every worker and every audit refuses the same steps."""

    def __init__(self, pattern: str, size: int, groups: int) -> None:
        self._left = MAX_WORK
        self._size = 0 if _RUN_OF_ONE_CLASS.fullmatch(pattern) else size
        self._longest_match = None if _REPEAT.search(pattern) else len(pattern)
        self._groups = groups

    def spend(self, ahead: int, matches: int) -> None:
        """Pay for a cell's latest match, and for the search of the characters `ahead` of it."""
        if matches:
            self._left -= _GROUP_WORK * max(0, self._groups - _FREE_GROUPS)
            self._left -= _MATCH_WORK * (matches > _FREE_MATCHES)
            ahead = min(ahead, self._longest_match or ahead)
        self._left -= self._size * max(0, ahead - _FREE_CHARACTERS)
        if self._left < 0:
            raise BadAction(
                "The pattern is too much work for one step on cells this long. "
                "Use a simpler one, or one that matches less often."
            )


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
