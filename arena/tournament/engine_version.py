"""Which engine this is. Two engines of one name turn the same action into the same effects."""

from functools import cache
from importlib.metadata import version

# The releases of these libraries change what an operation makes of a value.
_DECISIVE = ("clean-arena", "ftfy", "phonenumbers")


@cache
def engine() -> str:
    return ", ".join(f"{name} {version(name)}" for name in _DECISIVE)
