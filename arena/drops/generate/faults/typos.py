"""Slips of the keyboard."""

from typing import ClassVar

from rapidfuzz.distance import OSA

from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.faults.base import Disguise, Rules
from arena.drops.random_stream import Stream
from arena.wire.cells import Cell, as_text

_SHORTEST = 4
_KEYS = "qwertyuiopasdfghjklzxcvbnm1234567890"
_NEXT_KEY = dict(zip(_KEYS, _KEYS[1:] + "9", strict=True)) | {"p": "o", "l": "k", "m": "n"}


class Typo(Disguise, frozen=True, kw_only=True, tag="typo"):
    """One slip. Only one `allowed` value is that near; in a column with none, other cells tell the value."""

    family: ClassVar[str] = "typos"

    def needs(self, rule: Rule) -> str | None:
        told = rule.allowed or rule.derivation()
        return None if told else "`allowed`, `determined_by`, `copy_of` or `composed`"

    def destroys(self, rules: Rules) -> tuple[str, ...]:
        return () if rules[self.column].allowed else (self.column,)

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not isinstance(cell, str) or len(cell) < _SHORTEST:
            return cell
        slip = mistyped(cell, draw)
        rivals = (*(rule.allowed or ()), *(rule.aliases or ()), *rule.null_marks)
        near = [each for each in rivals if OSA.distance(as_text(each).casefold(), slip.casefold()) <= 1]
        return slip if near == [cell] and slip.casefold() != cell.casefold() else cell

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        rule = draft.rules[self.column]
        if rule.allowed or rule.derivation() is None:
            Disguise.inflict(self, draft, stream, rows)
            return
        for real, draw in self.secured(draft, stream, misleading=True):
            cell = draft.truth[self.column][real]
            if isinstance(cell, str) and (slip := mistyped(cell, draw)) != cell:
                draft.hide(self.family, self.column, real, slip, Layer.SPELLING)


def mistyped(text: str, draw: int) -> str:
    """The text with one letter or digit dropped, doubled, missed for the next key, or exchanged."""
    places = [at for at in range(1, len(text)) if text[at].isalnum() and text[at - 1].isalnum()]
    if not places:
        return text
    draw, place = divmod(draw, len(places))
    at = places[place]
    head, letter, tail = text[:at], text[at], text[at + 1 :]
    key = _NEXT_KEY.get(letter.lower(), letter)
    ways = [head + tail, head + letter * 2 + tail, head + (key.upper() if letter.isupper() else key) + tail]
    if tail[:1].isalnum():
        ways.append(head + tail[0] + letter + tail[1:])
    ways = [way for way in ways if way != text]
    return ways[draw % len(ways)]
