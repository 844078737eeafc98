"""Whole numbers written in English words."""

_BELOW_TWENTY = (
    "one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = (("billion", 10**9), ("million", 10**6), ("thousand", 1000), ("hundred", 100))


def _spell_below_hundred() -> dict[str, int]:
    small = _BELOW_TWENTY.split()
    spellings = {word: number for number, word in enumerate(small, 1)}
    for tens, word in enumerate(_TENS.split(), 2):
        spellings[word] = tens * 10
        spellings |= {f"{word} {unit}": tens * 10 + units for units, unit in enumerate(small[:9], 1)}
    return spellings


_BELOW_HUNDRED = _spell_below_hundred()


def read_number_words(text: str) -> int | None:
    """Read trimmed text such as `twenty-one` or `minus two hundred and five`."""
    words = text.lower().replace("-", " ")
    if words == "zero":
        return 0
    first, _, rest = words.partition(" ")
    if first in ("minus", "negative"):
        number = _positive(rest)
        return None if number is None else -number
    return _positive(words)


def _positive(words: str) -> int | None:
    if words in _BELOW_HUNDRED:
        return _BELOW_HUNDRED[words]
    for name, scale in _SCALES:
        head, found, tail = words.partition(f" {name}")
        if found:
            count = 1 if head == "a" else _positive(head)
            remainder = _remainder(tail)
            if count is None or remainder is None or count >= min(scale, 1000) or remainder >= scale:
                return None
            return count * scale + remainder
    return None


def _remainder(tail: str) -> int | None:
    if not tail:
        return 0
    return _positive(tail[1:].removeprefix("and ")) if tail[0] == " " else None
