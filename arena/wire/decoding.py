"""Turning a caller's JSON into structs, with errors that the caller may be told."""

from functools import cache
from typing import Any, TypeVar, cast

import msgspec

from arena.wire.errors import ArenaError

T = TypeVar("T")


def decode(data: bytes | str, kind: type[T] | Any) -> T:
    """Parse JSON as `kind`. Raises `ArenaError`: `INVALID_JSON`, or `VALIDATION_ERROR` if it does not fit."""
    try:
        decoded: T = _decoder(cast(Any, kind)).decode(data)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(
            f"{error}. JSON is UTF-8, and has no NaN or Infinity: send null.", "INVALID_JSON"
        ) from None
    except RecursionError:
        raise ArenaError("The JSON is nested too deeply.", "INVALID_JSON") from None
    return decoded


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    """Making one for a union takes longer than decoding a frame."""
    return msgspec.json.Decoder(kind)


def convert(fields: dict[str, Any], kind: type[T]) -> T:
    """Make a `kind` of JSON that is already parsed. Raises `ArenaError` if it does not fit."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None


def _invalid(error: msgspec.ValidationError) -> ArenaError:
    return ArenaError(f"{str(error).replace('$.', '')[:300]}.")
