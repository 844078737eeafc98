"""What comes of asking a model: a reply and its price in tokens, or the provider's failure."""

from typing import Any

from msgspec import Struct

from arena.wire.errors import ArenaError

Message = dict[str, Any]


class Usage(Struct, frozen=True):
    """`uncounted` is the number of `calls` for which the provider reported no tokens."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    uncounted: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.uncounted + other.uncounted,
        )


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str


class Reply(Struct, frozen=True):
    """`message` is the reply as it is sent back to the model in later requests."""

    text: str
    calls: list[ToolCall]
    message: Message
    usage: Usage


class ProviderError(ArenaError):
    """The provider gave no answer, so the episode has no score. If `lasting`, waiting will not help."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(message, "UNAVAILABLE")
        self.lasting = lasting


class ToolsRefused(ProviderError):
    """The endpoint takes no tools for this model."""


class TooLong(ProviderError):
    """The request does not fit the model's context."""
