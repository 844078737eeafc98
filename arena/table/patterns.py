"""Patterns from agents and task files. They run on RE2, whose time is linear in the text."""

from functools import lru_cache
from typing import Any

import re2

from arena.wire.errors import BadAction

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 2 << 20


@lru_cache(maxsize=128)
def compile_pattern(pattern: str) -> Any:
    try:
        return re2.compile(pattern, _OPTIONS)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise BadAction(
            f"The pattern is not valid RE2 (no look-around, no back-references): {reason}"
        ) from None
