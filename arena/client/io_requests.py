"""What the rules ask of a shell. The rules are generators: they yield a command and are sent its outcome."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from arena.wire.errors import Code

T = TypeVar("T")


@dataclass(frozen=True)
class Exchange:
    """Connect if need be, send the frame, and give back the one reply, or a `RetryableFailure`.

    After anything but a reply the shell must hang up, so that a late reply is never taken for the next.
    """

    frame: bytes = field(repr=False)


@dataclass(frozen=True)
class Pause:
    """Sleep, having first hung up if asked to."""

    seconds: float
    hang_up: bool = False


@dataclass(frozen=True)
class Call:
    """Run the user's code and give back its result. If it `may_block`, keep the connection alive."""

    function: Callable[[], Any] = field(repr=False)
    may_block: bool = False


@dataclass(frozen=True)
class RetryableFailure:
    """A failure that may pass. The request that met it may or may not have been applied."""

    reason: str
    code: Code = "UNAVAILABLE"


Command = Exchange | Pause | Call
Script = Generator[Command, Any, T]
