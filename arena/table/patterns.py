"""Patterns from agents and task files. They run on RE2, which never backtracks."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import re2

from arena.table.memo import LONGEST_TEXT, MOST_ANSWERS, for_short_texts
from arena.wire.cells import Cell, as_text
from arena.wire.errors import BadAction, one_line, quoted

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
def mismatch(pattern: str) -> Callable[[Cell], bool]:
    """A test of whether a cell has a text that the pattern does not match from end to end.

    A set of one pattern answers without making a match object, in a tenth of the time.
    """
    match = compile_pattern(pattern).fullmatch
    patterns = re2.Set.FullMatchSet(_OPTIONS)
    # A set needs room for an automaton, which the largest patterns do not leave.
    with suppress(re2.error):
        patterns.Add(pattern)
        patterns.Compile()
        match = patterns.Match
    fails = for_short_texts(lambda text: match(text) is None)
    # With no digit in it, even in a code, a pattern takes all ten alike: so serial numbers share one answer.
    alike = None if _DIGIT.search(pattern) else _DIGITS_AS_ZEROS
    return lambda cell: (
        cell is not None and fails((cell if type(cell) is str else as_text(cell)).encode().translate(alike))
    )


def substitution(pattern: str, replacement: str) -> Callable[[str], str]:
    """A function that replaces every match in a text. All its calls together do at most `MAX_WORK`.

    The library's own `sub` garbles a replacement that is not ASCII, and replaces an empty match twice.
    """
    return partial(_substitution(pattern, replacement).apply, _Budget())


class _Budget:
    """Counts work, not time, so that every worker and every audit refuses the same steps."""

    left = MAX_WORK


class _Substitution:
    def __init__(self, pattern: str, replacement: str) -> None:
        self._compiled = compiled = compile_pattern(pattern)
        pieces = enumerate(_ESCAPE.split(replacement))
        self._parts = [_meaning(piece, compiled) if index % 2 else piece for index, piece in pieces]
        self._size = 0 if _RUN_OF_ONE_CLASS.fullmatch(pattern) else compiled.programsize
        self._longest_match = None if _REPEAT.search(pattern) else len(pattern)
        self._groups = sum(isinstance(part, int) for part in self._parts)
        # Only what cost nothing is remembered, so no refusal depends on what came before.
        self._free: dict[str, str] = {}

    def apply(self, budget: _Budget, text: str) -> str:
        if (new := self._free.get(text)) is None:
            before, new = budget.left, self._substituted(budget, text)
            if budget.left == before and max(len(text), len(new)) <= LONGEST_TEXT:
                if len(self._free) >= MOST_ANSWERS:
                    self._free.clear()
                self._free[text] = new
        return new

    def _substituted(self, budget: _Budget, text: str) -> str:
        pieces, previous = [], (-1, 0)
        self._spend(budget, len(text), 0)
        for count, match in enumerate(self._compiled.finditer(text), 1):
            span = match.span()
            self._spend(budget, len(text) - span[1], count)
            if span != previous:
                pieces.append(text[previous[1] : span[0]])
                pieces += [
                    part if isinstance(part, str) else match[part] or "" for part in self._parts if part != ""
                ]
                previous = span
        return "".join(pieces) + text[previous[1] :]

    def _spend(self, budget: _Budget, ahead: int, matches: int) -> None:
        """Pay for a cell's latest match, and for the search of the characters `ahead` of it."""
        if matches:
            budget.left -= _GROUP_WORK * max(0, self._groups - _FREE_GROUPS)
            budget.left -= _MATCH_WORK * (matches > _FREE_MATCHES)
            ahead = min(ahead, self._longest_match or ahead)
        budget.left -= self._size * max(0, ahead - _FREE_CHARACTERS)
        if budget.left < 0:
            raise BadAction(
                "The pattern is too much work for one step on cells this long. "
                "Use a simpler one, or one that matches less often."
            )


_substitution = lru_cache(maxsize=32)(_Substitution)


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
