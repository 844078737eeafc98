"""Messages for a name that does not exist."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 40


def quoted(text: object, most: int = 60) -> str:
    """Someone's input, fit for one line of a message."""
    shown = repr(text)
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def one_line(reason: object, most: int = 300) -> str:
    """A library's message, which may repeat someone's input as it came."""
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(reason)[: most + 1])
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, which one may have been meant, and which there are."""
    names = list(known)
    lowered = {each.lower(): each for each in names}
    close = get_close_matches(str(name)[:100].lower(), lowered, n=1)
    hint = f" Did you mean {lowered[close[0]]!r}?" if close else ""
    listed = ", ".join(map(one_line, names[:_MOST_LISTED])) + (", …" if len(names) > _MOST_LISTED else "")
    return f"There is no {kind} {quoted(name)}.{hint} Choose from: {listed or '(none)'}."
