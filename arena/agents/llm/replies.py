"""What comes of asking a model: a reply and its price in tokens, or the provider's failure."""

import operator
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from arena.wire.errors import ArenaError

Message = dict[str, Any]


class Usage(Struct, frozen=True):
    """Tokens, and calls. The last four fields count the calls of which that was so.

    `uncounted`: the provider reported no tokens. `cut_off`: the reply stopped at a limit on tokens.
    `filtered`: the provider withheld the reply. `truncated`: it counted too few tokens for what was sent.
    """

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    uncounted: int = 0
    cut_off: int = 0
    filtered: int = 0
    truncated: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))

    def warnings(self) -> list[str]:
        """Why a score may say more of the provider or the settings than of the model."""
        warnings = []
        if self.cut_off:
            warnings.append(
                f"{self.cut_off} of {self.calls} replies were cut off at the limit on tokens "
                "(finish_reason length). Raise ARENA_LLM_MAX_TOKENS, or ask for less reasoning."
            )
        if self.filtered:
            warnings.append(
                f"{self.filtered} of {self.calls} replies were filtered by the provider "
                "(finish_reason content_filter)."
            )
        if self.truncated:
            warnings.append(
                f"{self.truncated} of {self.calls} requests seem to have been truncated: the provider "
                "counted too few tokens for them. Raise its context length (for Ollama, "
                "OLLAMA_CONTEXT_LENGTH), or lower ARENA_LLM_CONTEXT_CHARS."
            )
        return warnings


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str


class Reply(Struct, frozen=True):
    """`message` is the reply as it is sent back to the model in later requests.

    `malformed` says that the model tried to call a tool, and the provider could not read the call.
    """

    text: str
    calls: list[ToolCall]
    message: Message
    usage: Usage
    malformed: bool = False


class ProviderError(ArenaError):
    """The provider gave no answer, so the episode has no score. If `lasting`, waiting will not help."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(message, "UNAVAILABLE")
        self.lasting = lasting


class ToolsRefused(ProviderError):
    """The endpoint takes no tools for this model."""


class TooLong(ProviderError):
    """The request does not fit the model's context."""
