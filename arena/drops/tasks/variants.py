"""A task that changes with the seed: `[variants]` lists options, and `$name` stands for the one drawn."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from arena.wire.errors import ArenaError, unknown

_PLACE = re.compile(r"\$\$|\$([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)")
_SPREAD = re.compile(r"\$\*[A-Za-z_][\w.]*")


class Variants(Struct, frozen=True):
    """A task file with its places still open. An option may name the variants before its own."""

    document: dict[str, Any]
    options: dict[str, list[Any]]

    def filled(self, choose: Callable[[str, int], int]) -> dict[str, Any]:
        """The document, given the index of an option for each variant's name and number of options."""
        chosen: dict[str, Any] = {}
        for name, options in self.options.items():
            chosen[name] = _fill(options[choose(name, len(options))], chosen)
        document: dict[str, Any] = _fill(self.document, chosen)
        return document


def _fill(value: Any, chosen: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _fill(item, chosen) for key, item in value.items()}
    if isinstance(value, list):
        return [filled for item in value for filled in _items(item, chosen)]
    if not isinstance(value, str) or "$" not in value:
        return value
    if (whole := _PLACE.fullmatch(value)) and whole[1]:
        return _option(whole[1], chosen)
    return _PLACE.sub(lambda place: str(_option(place[1], chosen)) if place[1] else "$", value)


def _items(item: Any, chosen: Mapping[str, Any]) -> list[Any]:
    """In a list, `$*name` stands for all the items of an option that is a list."""
    if not isinstance(item, str) or not _SPREAD.fullmatch(item):
        return [_fill(item, chosen)]
    items = _option(item[2:], chosen)
    if not isinstance(items, list):
        raise ArenaError(f"variants: {item}: Expected each option to be a list.")
    return items


def _option(path: str, chosen: Mapping[str, Any]) -> Any:
    found: Any = chosen
    for name in path.split("."):
        known = found if isinstance(found, dict) else {}
        if name not in known:
            raise ArenaError(f"variants: ${path}: {unknown('variant or key', name, known)}")
        found = known[name]
    return found
