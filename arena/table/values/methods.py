"""The methods of `standardize`, each as a function of one text."""

from collections.abc import Callable

from arena.table.values.mojibake import repair_encoding
from arena.table.values.names import recase_name
from arena.table.values.text import CASES, trim

METHODS: dict[str, Callable[[str], str]] = {
    "trim": trim,
    **CASES,
    "name": recase_name,
    "repair_encoding": repair_encoding,
}
