"""The errors that users see, and the wording of names and inputs in their messages."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

Code = Literal[
    "INVALID_JSON",
    "UNKNOWN_TYPE",
    "VALIDATION_ERROR",
    "EXECUTION_ERROR",
    "CAPACITY_REACHED",
    "SESSION_ERROR",
    "NO_EPISODE",
    "EPISODE_OVER",
    "STEP_CONFLICT",
    "UNAUTHORIZED",
    "NO_OPEN_DROP",
    "TOURNAMENT_OVER",
    "RATE_LIMITED",
    "UNAVAILABLE",
    "NOT_FOUND",
    "CONFLICT",
]


class ArenaError(Exception):
    """A refusal whose message names the cause and is safe to show to whoever asked."""

    def __init__(self, message: str, code: Code = "VALIDATION_ERROR") -> None:
        super().__init__(message)
        self.message = message
        self.code: Code = code


class BadAction(ArenaError):
    """An action that cannot be applied. It uses a step and changes no table."""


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
