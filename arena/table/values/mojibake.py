"""Undoing mojibake: UTF-8 that was read in a code page, as in `JosÃ©`."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress

from arena.wire.cells import Cell

# ftfy's Windows-1252, which also has the five bytes that Python's leaves out.
_WESTERN = ("sloppy-windows-1252", "latin-1")
_WORD = re.compile(r"[^ \t\r\n]+")
# The letters of the languages that are written in Latin script, with common punctuation.
_LATIN = re.compile("[\x00-\x7f\xa0-\u017fƠơƯưȘ-ț\u1ea0-\u1ef9\u2010-\u2026€™]")
# Right text that happens to be valid UTF-8: a capital that ends a word, then punctuation, as in `PÅ…`.
_CAPITAL_THEN_PUNCTUATION = re.compile(r"(?<=[^\W\d_])[ÂÃÄÅ][…’”“‘–—»«›®™°²³·•\xa0]")
_POSSESSIVE = re.compile(r"[^\W\d_]{2}’[sS]\b")


def repair_encoding(text: str) -> str:
    """Undo the mojibake that the text itself gives away. Quotes, ligatures and entities stay as they are."""
    if text.isascii():
        return text
    import ftfy

    return _WORD.sub(_surely_decoded, ftfy.fix_encoding(text))


def column_repair(values: Iterable[Cell]) -> Callable[[str], str]:
    """A `repair_encoding` for the column with these values.

    Where some are plainly garbled, a doubtful word is decoded in the same way if that gives like letters.
    """
    repaired: dict[str, str] = {}
    code_pages: dict[str, None] = {}
    scripts: set[str] = set()
    for value in values:
        if not isinstance(value, str) or value.isascii():
            continue
        repaired[value] = repair_encoding(value)
        if repaired[value] != value:
            code_pages |= dict.fromkeys(_code_pages_of(value))
            scripts.update(map(_script, repaired[value]))
    scripts -= {"LATIN", ""}

    def decoded(word: re.Match[str]) -> str:
        return word[0] if _POSSESSIVE.search(word[0]) else _decoded(word[0], code_pages, scripts)

    def repair(text: str) -> str:
        if text.isascii():
            return text
        known = repaired.get(text) or repair_encoding(text)
        return _WORD.sub(decoded, text) if known == text else known

    return repair


def _code_pages_of(garbled: str) -> Iterable[str]:
    import ftfy

    steps = ftfy.fix_encoding_and_explain(garbled).explanation or ()
    return [*_WESTERN, *(name for action, name in steps if action == "encode")]


def _surely_decoded(word: re.Match[str]) -> str:
    for doubt in _CAPITAL_THEN_PUNCTUATION.finditer(word[0]):
        if word[0][: doubt.start()].isupper():
            return word[0]
    return _decoded(word[0], _WESTERN, set())


def _decoded(word: str, code_pages: Iterable[str], scripts: set[str]) -> str:
    """The word as UTF-8, if one of the code pages makes it so and its letters are Latin or of `scripts`."""
    # ftfy's code pages would write the mark of a lost character as a control character.
    if word.isascii() or "\ufffd" in word:
        return word
    for code_page in code_pages:
        with suppress(UnicodeError):
            decoded = word.encode(code_page).decode()
            others = _LATIN.sub("", decoded)
            # No word mixes scripts: `ÚŽAS` is Czech, not an Arabic letter and `AS`.
            is_mixed = bool(others) and re.search("[A-Za-z]", decoded) is not None
            if not is_mixed and scripts.issuperset(map(_script, others)):
                return decoded
    return word


def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
