"""The errors that users see."""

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
