"""Tidying text: spaces and letter case."""

import re
import unicodedata
from collections.abc import Callable

from arena.table.memo import for_short_texts

# Zero-width space, word joiner, byte order mark, soft hyphen, Mongolian vowel separator.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad\u180e]")
# Non-joiner, joiner and the two direction marks: noise in Latin text, but spelling elsewhere.
_JOINERS = re.compile("[\u200c-\u200f]+")
_LAST_LATIN_LETTER = "\u024f"
_VIRAMA_CLASS = 9

_APOSTROPHES = "'’‘ʼ`´"
_ACCENTS = "\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
WORD = re.compile(rf"[^\W_](?:[^\W_]|[{_ACCENTS}\u00ad\u200b-\u200d\u2060]|[{_APOSTROPHES}](?=[^\W_]))*")
_TWO_LETTERS = rf"[^\W\d_][{_ACCENTS}]*[^\W\d_]"
_NAME_PREFIX = re.compile(rf"(?:(?:[dlmno]|dell|dall|sant)[{_APOSTROPHES}]|mc)(?={_TWO_LETTERS})")
# Vi and Xi are names more often than they are numerals.
_GENERATIONS = frozenset({"ii", "iii", "iv", "vii", "viii", "ix"})
_FINAL_SIGMA = re.compile(r"(?<=[^\W\d_])σ\b")
_DOTTED_I = re.compile("i\u0307+")

_LOWER_RUN = re.compile("aa+")


def trim(text: str) -> str:
    """Drop invisible characters and outer spaces; each inner run of spaces becomes one plain space."""
    if text.isascii():
        return " ".join(text.split())
    return " ".join(_JOINERS.sub(_needed_joiners, _INVISIBLE.sub("", text)).split())


def _needed_joiners(run: re.Match[str]) -> str:
    before = run.string[run.start() - 1 : run.start()].strip()
    after = run.string[run.end() : run.end() + 1].strip()
    if before and unicodedata.combining(before) == _VIRAMA_CLASS:
        return run[0]
    return run[0] if before and after and max(before, after) > _LAST_LATIN_LETTER else ""


@for_short_texts
def title_case(text: str) -> str:
    """A capital at the start of each word, but none after an apostrophe or a digit."""
    return WORD.sub(lambda word: _capitalize(word[0]), text.lower())


@for_short_texts
def name_case(text: str) -> str:
    """The one spelling that the rule `case = "name"` accepts. Tasks are dealt and checked by it.

    It depends only on the case-folded text, so `ß` comes out as `ss`. To mend a name, use `recase_name`.
    """
    return capitalize_name(text.casefold())


def capitalize_name(text: str) -> str:
    """Title case with the prefixes and numerals of names, whatever case the text had."""
    lower = text.lower()
    if "σ" in lower:
        lower = _FINAL_SIGMA.sub("ς", lower)
    return WORD.sub(_name_word, lower)


def _name_word(match: re.Match[str]) -> str:
    word = match[0]
    if prefix := _NAME_PREFIX.match(word):
        return _capitalize(prefix[0]) + _capitalize(word[prefix.end() :])
    cased = _capitalize(word)
    return cased.upper() if cased.lower() in _GENERATIONS and match.start() > 0 else cased


def _capitalize(word: str) -> str:
    # Lower-casing the Turkish İ leaves an i with a second, combining dot.
    if word.startswith(("i\u0307", "ı\u0307")):
        return "İ" + _DOTTED_I.sub("i", word[2:])
    rest = word[1:] if word.isascii() else _DOTTED_I.sub("i", word[1:])
    return word[0].title() + rest


# What each value of a rule's `case` means. Tasks are dealt and checked by these, so they never change.
CASES: dict[str, Callable[[str], str]] = {
    "lowercase": str.lower,
    "uppercase": str.upper,
    "title_case": title_case,
    "name": name_case,
}


def shape(text: str) -> str:
    """The text's pattern: `A` for a capital, `9` for a digit, one `a` for a run of other letters."""
    symbols = text.translate(_ASCII_SYMBOLS) if text.isascii() else "".join(map(_symbol, text))
    return _LOWER_RUN.sub("a", symbols)


def _symbol(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Lu", "Lt"):
        return "A"
    if category == "Nd":
        return "9"
    if category[0] == "L":
        return "a"
    return "" if category[0] == "M" else character


_ASCII_SYMBOLS = [_symbol(chr(code)) for code in range(128)]
