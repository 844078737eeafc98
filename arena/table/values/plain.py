"""The one spelling of spaces, digits and dashes that the number, date and phone readers work on."""

import re
import unicodedata

from arena.table.values.text import trim

MAX_PLAIN_LENGTH = 100

_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
# Phones and spreadsheets wrap a number in these to keep it left to right.
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_PUNCTUATION = str.maketrans("−‐‑‒–—－＋’ʼ，．／：（）％٪", "-------+'',./:()%%")


def plain(text: str) -> str:
    """Trimmed, with ASCII digits and punctuation; empty if too long to be a number, a date or a phone."""
    text = trim(text if text.isascii() else _DIRECTION_MARKS.sub("", text))
    if len(text) > MAX_PLAIN_LENGTH:
        return ""
    if text.isascii():
        return text
    return _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text.translate(_PUNCTUATION))
