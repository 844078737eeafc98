"""Typos that one column shows: in a whole value, in one of its words, or as a letter out of place."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from msgspec import Struct

from arena.agents.evidence.fields import RECURRING, Field, explained
from arena.agents.evidence.neighbours import NearMiss, near_misses
from arena.agents.evidence.proposals import Context, Proposal, replacing
from arena.table.files.grid import counted, quoted

_LIKELY = 0.5
_NUMBER = re.compile(r"\d+")
_LONE_SMALL_LETTER = re.compile(r"(?<![a-z])[a-z](?![a-z])")
_RUNS = ((re.compile("[a-z]{2,}"), "aa"), (re.compile("[A-Z]{2,}"), "AA"), (_NUMBER, "9"))
_CLASSES = str.maketrans("bcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSTUVWXYZ", "a" * 25 + "A" * 25)
_COMMONER_PATTERN = 10
_LONGEST_PATTERN = 100


def misspelt_values(field: Field, context: Context) -> Iterator[Proposal]:
    """Rare values that are a typo away from a common one."""
    counts = _counts(field, context)
    misses = {text: miss for text, miss in near_misses(counts).items() if text in field.text_counts}
    for text in _peculiar_to_a_kind(misses, field, context):
        del misses[text]
    typos = _likely(misses)
    for text, miss in misses.items():
        if text in context.memory.values:
            continue
        evidence = (
            f"{quoted(miss.right)} is in {counts[miss.right]} rows and {quoted(text)} in {counts[text]}; "
            f"the column has {counted(len(misses), 'such spelling')}"
        )
        yield replacing(field, text, miss.right, evidence, _confidence(miss, typos, context))


def misspelt_words(field: Field, context: Context) -> Iterator[Proposal]:
    """Values with a rare word where, beside the same neighbour, other values have a near one."""
    phrases = Counter(phrase for text in _counts(field, context) for phrase in _phrases(text.split(" ")))
    misses = near_misses(phrases, most_edits=1)
    typos = _likely(misses)
    for text in field.text_counts if misses else ():
        if text in context.memory.values:
            continue
        words = text.split(" ")
        found = [(at, phrase) for at, phrase in enumerate(_phrases(words)) if phrase in misses]
        if not found:
            continue
        at, phrase = max(found, key=lambda each: misses[each[1]].is_typo)
        miss = misses[phrase]
        if not _respell(words, at, phrase, miss.right):
            continue
        evidence = f"{quoted(miss.right)} is in {phrases[miss.right]} values and {quoted(phrase)} in "
        evidence += str(phrases[phrase])
        # A typo is seldom made in every row that holds a value.
        confidence = _confidence(miss, typos, context) / field.text_counts[text]
        yield replacing(field, text, " ".join(words), evidence, confidence)


def _phrases(words: list[str]) -> list[str]:
    """Each two adjacent words, with every number written as `#`."""
    return [_NUMBER.sub("#", f"{one} {other}") for one, other in pairwise(words)]


def _respell(words: list[str], at: int, phrase: str, right: str) -> bool:
    """Put the right phrase's word in place, unless the difference involves a number. Says if it did."""
    for place, (old, new) in enumerate(zip(phrase.split(" "), right.split(" "), strict=True), at):
        if old != new:
            if "#" in old + new:
                return False
            words[place] = new
    return True


class _Stray(Struct, frozen=True):
    """A text with a small letter at `at`, without which it has a usual pattern."""

    text: str
    at: int

    @property
    def mended(self) -> str:
        return self.text[: self.at] + self.text[self.at + 1 :]

    @property
    def swapped(self) -> str:
        text, at = self.text, self.at
        return text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]

    @property
    def is_inside(self) -> bool:
        """A letter at the end of a word may be a unit or a suffix, as in `12b`."""
        return self.text[self.at + 1 : self.at + 2].isalnum()

    @property
    def setting(self) -> str:
        return _NUMBER.sub("9", self.text[max(0, self.at - 1) : self.at + 1])


def stray_letters(field: Field, context: Context) -> Iterator[Proposal]:
    """Small letters among digits or capitals. Many different letters show that they are no notation."""
    counts = _counts(field, context)
    patterns: Counter[str] = Counter()
    lengths: Counter[tuple[str, int]] = Counter()
    for text, rows in counts.items():
        pattern = _pattern(text)
        patterns[pattern] += rows
        lengths[pattern, len(text)] += rows
    strays = [stray for text in field.text_counts if (stray := _stray_in(text, patterns, lengths))]
    if _seem_to_replace(strays, lengths):
        return
    letters = {stray.text[stray.at] for stray in strays if stray.is_inside}
    settings = Counter(stray.setting for stray in strays)
    for stray in strays:
        usual = patterns[_pattern(stray.mended)]
        evidence = (
            f"{usual} rows have the pattern of {quoted(stray.mended)}; "
            f"the column has {counted(len(strays), 'value')} with a letter out of place"
        )
        recurrence = context.typo_recurrence if stray.is_inside else context.recurrence
        confidence = 0.98 * recurrence(len(letters))
        is_a_habit = counts[stray.text] > 2 or settings[stray.setting] > 2 + len(strays) / RECURRING
        if is_a_habit or patterns[_pattern(stray.swapped)] >= usual:
            confidence /= 2
        yield replacing(field, stray.text, stray.mended, evidence, confidence)


def _stray_in(text: str, patterns: Counter[str], lengths: Counter[tuple[str, int]]) -> _Stray | None:
    found = []
    for letter in _LONE_SMALL_LETTER.finditer(text) if len(text) <= _LONGEST_PATTERN else ():
        stray = _Stray(text, letter.start())
        pattern = _pattern(stray.mended)
        is_usual = patterns[pattern] >= _COMMONER_PATTERN * patterns[_pattern(text)]
        if is_usual and lengths[pattern, len(stray.mended)]:
            found.append(stray)
    return found[0] if len(found) == 1 else None


def _seem_to_replace(strays: list[_Stray], lengths: Counter[tuple[str, int]]) -> bool:
    """Whether the texts have a usual length as they are, so that each letter took another's place."""
    log_odds = 0.0
    for stray in strays:
        pattern, length = _pattern(stray.mended), len(stray.text)
        log_odds += math.log((lengths[pattern, length] + 1) / (lengths[pattern, length - 1] + 1))
    return log_odds > 3


def _pattern(text: str) -> str:
    """The text with each run of digits, capitals or small letters cut to a symbol, or two for many."""
    for run, symbol in _RUNS:
        text = run.sub(symbol, text)
    return text.translate(_CLASSES)


def _counts(field: Field, context: Context) -> Counter[str]:
    counts = field.text_counts + Counter(context.memory.values)
    for text in field.placeholders:
        del counts[text]
    return counts


def _confidence(miss: NearMiss, typos: int, context: Context) -> float:
    """In a damaged table, the odds that a near miss is a typo are doubled."""
    is_typo = miss.is_typo
    if context.is_damaged:
        is_typo = 2 * is_typo / (1 + is_typo)
    return is_typo * miss.share * context.typo_recurrence(typos)


def _likely(misses: Mapping[str, NearMiss]) -> int:
    return max(1, sum(miss.is_typo * miss.share > _LIKELY for miss in misses.values()))


def _peculiar_to_a_kind(misses: Mapping[str, NearMiss], field: Field, context: Context) -> list[str]:
    """The spellings that nearly all the rows of some kind use, and that are therefore theirs."""
    odd = np.isin(field.held, [field.places[text] for text in misses])
    true = odd & explained(odd, field.known, context.others(field))
    places = np.setdiff1d(field.held[true], field.held[odd & ~true])
    return [field.texts[place] for place in places.tolist()]
