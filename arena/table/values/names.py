"""Mending the case of a name, without undoing what its owner meant."""

import re
import unicodedata

from arena.table.memo import for_short_texts
from arena.table.values.text import WORD, capitalize_name

_PARTICLES = re.compile(
    "a[fvl]|auf|bin|binti?|ben|ibn|el|d[aeiou]|d[aeo]s|de[ilmnr]|della|degli|l[aeo]s?|te[nr]?|op|t"
    "|v[ao]n|vom|zu[mr]?|und|and|of|the|[eiy]"
)
# Initials, degrees and numerals: `TJ`, `MD`, `PhD`, `XIV`. The Dutch `IJ` is one letter.
_CAPITALS = re.compile(r"[B-DF-HJ-NP-TV-XZ]{2,3}|[A-Z]J|PhD|[BM]Sc|X{0,3}(?:IX|IV|V?I{0,3})|IJ[a-z]+")
# In terms of `_cases`: `MacLeod`, `De'Andre`, `d'Alembert`, `hAodha`.
_INNER_CAPITAL = re.compile(r"(?:Aa+'?|a')(?:Aa+)*Aaa+|aAaaa+")
# The second syllable of a given name such as `Ki-moon`, in terms of `_cases`.
_SYLLABLES = re.compile(r"(?:Aa+ )+Aa{1,4}-a{2,4}|Aa{1,2}-a{2,4}(?: Aa+)+")


@for_short_texts
def recase_name(text: str) -> str:
    """A name in title case. In a name of mixed case, `MacLeod`, `van Dyke` and `TJ` stay as they are."""
    recased = capitalize_name(text)
    if recased == text or text.islower() or text.isupper():
        return recased
    if _SYLLABLES.fullmatch(_cases(text.strip())):
        return text
    last_capital = max((word.start() for word in WORD.finditer(text) if not word[0].islower()), default=0)

    def mended(word: re.Match[str]) -> str:
        is_particle = word.start() < last_capital and _PARTICLES.fullmatch(word[0])
        if is_particle or _CAPITALS.fullmatch(word[0]) or _INNER_CAPITAL.fullmatch(_cases(word[0])):
            return word[0]
        # A numeral is one only after another word, which the space stands for.
        return capitalize_name(" " * bool(word.start()) + word[0]).lstrip()

    return WORD.sub(mended, text)


def _cases(text: str) -> str:
    """`A` for each capital and `a` for each small letter."""
    return "".join(map(_case, unicodedata.normalize("NFC", text).replace("’", "'")))


def _case(character: str) -> str:
    if character.isupper():
        return "A"
    return "a" if character.islower() else character
