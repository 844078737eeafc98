"""The one spelling of spaces, digits and dashes that the number, date and phone readers work on."""

import re
import unicodedata

from arena.table.values.text import trim

MAX_PLAIN_LENGTH = 100

_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_PUNCTUATION = str.maketrans("−‐‑‒–—－＋’ʼ，．／：（）％٪", "-------+'',./:()%%")


def plain(text: str) -> str:
    """Trimmed, with ASCII digits and punctuation; empty if too long to be a number, a date or a phone."""
    text = trim(text)
    if len(text) > MAX_PLAIN_LENGTH:
        return ""
    if text.isascii():
        return text
    return _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text.translate(_PUNCTUATION))
