"""Writing a workbook, in which text stays text and no number loses a digit."""

import io
import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from arena.table.files.stored import value_of
from arena.table.files.values import without_noise
from arena.wire.cells import Cell, as_text
from arena.wire.errors import ArenaError

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
# A spreadsheet shows 15 digits, and would round a longer id.
_LARGEST_INTEGER = 10**15 - 1
# With the Text format, a spreadsheet leaves `007` alone even after someone has edited the cell.
_STYLES = {
    str: "@",
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def workbook_bytes(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> bytes:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    if len(rows) >= _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        raise ArenaError(
            f"A workbook holds {_MOST_ROWS - 1:,} rows of {_MOST_COLUMNS:,} columns. Use another format."
        )
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        styles = {kind: book.add_format({"num_format": style}) for kind, style in _STYLES.items()}
        for number, row in enumerate([columns, *rows]):
            for at, cell in enumerate(row):
                value = value_of(cell)
                if isinstance(value, bool):
                    sheet.write_boolean(number, at, value)
                elif (figure := _figure(cell)) is not None:
                    sheet.write_number(number, at, figure)
                elif _is_moment(value):
                    sheet.write_datetime(number, at, value, styles[type(value)])
                elif len(text := str(as_text(cell))) > _LONGEST_CELL:
                    raise ArenaError(
                        f"Row {number} has a cell of {len(text):,} characters, and a workbook's cell holds "
                        f"{_LONGEST_CELL:,}. Use another format."
                    )
                elif text.startswith("<r>") and text.endswith("</r>"):
                    # XlsxWriter would take this for its own markup, unless it comes in fragments.
                    sheet.write_rich_string(number, at, text[0], text[1], text[2:], styles[str])
                elif text:
                    sheet.write_string(number, at, text, styles[str])
        sheet.autofit()
    return file.getvalue()


def _figure(cell: Cell) -> float | None:
    value = value_of(cell)
    if isinstance(value, Decimal) and Decimal(repr(float(value))) == value:
        value = float(value)
    if isinstance(value, int):
        return _AllDigits(value) if abs(value) <= _LARGEST_INTEGER else None
    if not isinstance(value, float) or not math.isfinite(value):
        return None
    # What would be read back as a rounder number is a number only if it was read in that way too.
    shown = without_noise(value)
    return _AllDigits(value) if shown == value or as_text(shown) == cell else None


def _is_moment(value: object) -> bool:
    """Whether it is a date, a time or a duration that a workbook can hold: no zone, to the millisecond."""
    if isinstance(value, timedelta):
        return value >= timedelta() and not value.microseconds % 1000
    if isinstance(value, datetime | time) and (value.tzinfo is not None or value.microsecond % 1000):
        return False
    return isinstance(value, time) or (isinstance(value, date) and value.year > 1900)
