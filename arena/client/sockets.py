"""How every WebSocket is opened, and what its failures mean."""

import logging
import os
import ssl
from typing import Any

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode

from arena.client.address import Address
from arena.client.io_requests import RetryableFailure
from arena.wire.errors import ArenaError
from arena.wire.frames import TOO_LARGE

FAILURES = (OSError, EOFError, WebSocketException)

_LONGEST_OPENING = 10.0
# The library logs frames, which hold tokens and episode keys. This logger is outside the tree, and mute.
_MUTE = logging.Logger("arena.client.socket", logging.CRITICAL + 1)


def options(address: Address, timeout: float) -> dict[str, Any]:
    return {
        "open_timeout": min(timeout, _LONGEST_OPENING),
        "close_timeout": min(timeout, 1.0),
        # A pong waits behind a large message. `SilenceLimit` finds a dead connection instead.
        "ping_timeout": None,
        "max_size": 64 << 20,
        "compression": None,
        "proxy": None if address.is_loopback else True,
        "logger": _MUTE,
    }


def retryable_failure(failure: Exception, address: Address) -> RetryableFailure:
    """Describe a failure that may pass. Raises `ArenaError` for one that would only happen again."""
    match failure:
        case ConnectionClosed(rcvd=close) if close and close.code == CloseCode.MESSAGE_TOO_BIG:
            raise ArenaError(TOO_LARGE) from None
        case ssl.SSLCertVerificationError():
            raise ArenaError(f"{address.http()} is not trusted: {failure.verify_message}.") from None
        case InvalidStatus():
            return RetryableFailure(
                f"it answered HTTP {failure.response.status_code} in place of a WebSocket"
            )
        case TimeoutError():
            return RetryableFailure("it did not answer in time")
        case ConnectionError(errno=int(number)):
            return RetryableFailure(os.strerror(number).lower())
        case OSError():
            return RetryableFailure(failure.strerror or "the connection failed")
        case ConnectionClosed():
            return RetryableFailure("the connection was lost")
    return RetryableFailure("the WebSocket handshake failed")
