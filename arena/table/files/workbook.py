"""Excel and OpenDocument workbooks."""

import io
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import TYPE_CHECKING

from arena.table.files.grid import Grid, Record, Row, Source, counted, listed, quoted
from arena.table.files.layout import lay_out
from arena.table.files.stored import Stored
from arena.table.files.values import cell_text, without_noise
from arena.table.files.xlsx import check_unpacked_size, stored_text
from arena.wire.cells import as_text

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# A sheet of one column and no more rows than this is a cover or a read-me, if there is a larger one.
_MAX_REMARK_ROWS = 10


def read_workbook(data: bytes, source: Source) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    source.unit = "row"
    check_unpacked_size(data, source)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheet = _choose_sheet(book, source)
            values = sheet.to_python(skip_empty_area=False) if sheet.height else []
    except PasswordError:
        raise source.refusal("the workbook has a password; save a copy without one") from None
    except (CalamineError, OSError) as error:
        remedy = "; if it is an archive, unpack it first" if "detect" in str(error) else ""
        raise source.refusal(f"not a readable workbook ({error}){remedy}") from None
    rows = _texts(values)
    for (row, column), text in stored_text(data, sheet.name, source).items():
        _put(rows, row, column, text)
    if not any(map(any, rows)):
        raise source.refusal(f"sheet {quoted(sheet.name)} is empty")
    if merged := sheet.merged_cell_ranges:
        source.note(f"{counted(len(merged), 'merged range')}: only the first cell of each holds the value")
    width = max(map(len, rows))
    return lay_out([Record(n, row + [None] * (width - len(row))) for n, row in enumerate(rows, 1)], source)


def _choose_sheet(book: "CalamineWorkbook", source: Source) -> "CalamineSheet":
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    names = [tab.name for tab in tabs]
    if not names:
        raise source.refusal("the workbook has no sheet of cells")
    if source.options.sheet is not None:
        return book.get_sheet_by_name(_named_sheet(source.options.sheet, names, source))
    visible = [book.get_sheet_by_name(tab.name) for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    filled = [sheet for sheet in visible if sheet.height]
    filled = [sheet for sheet in filled if sheet.width > 1 or sheet.height > _MAX_REMARK_ROWS] or filled
    if not filled and len(names) == 1:
        return book.get_sheet_by_name(names[0])
    if len(filled) != 1:
        advice = source.sheet_advice([sheet.name for sheet in filled] or names)
        raise source.refusal(f"there are several sheets, so two tables or more; {advice}")
    if others := [quoted(name) for name in names if name != filled[0].name]:
        source.note(f"read sheet {quoted(filled[0].name)}; pass --sheet for another: {listed(others)}")
    return filled[0]


def _named_sheet(wanted: str, names: list[str], source: Source) -> str:
    """A name wins over a position, so that a sheet called `2024` can be chosen."""
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    found = wanted if wanted in names else (by_position | by_name).get(wanted.strip().casefold())
    if found is None:
        raise source.refusal(f"no sheet {quoted(wanted)}; {source.sheet_advice(names)}")
    return found


def _texts(values: Sequence[Sequence[object]]) -> list[Row]:
    columns = [map(_text, _with_midnights(column)) for column in zip(*values, strict=True)]
    return [list(row) for row in zip(*columns, strict=True)]


def _text(value: object) -> str | None:
    if isinstance(value, float) and (shown := without_noise(value)) != value:
        return Stored(as_text(shown), value)
    return cell_text(value)


def _with_midnights(column: Sequence[object]) -> Sequence[object]:
    """A workbook stores midnight as it stores a date. In a column that is mostly times, it is a time."""
    kinds = Counter(map(type, column))
    if kinds[datetime] <= kinds[date]:
        return column
    return [datetime.combine(value, time()) if type(value) is date else value for value in column]


def _put(rows: list[Row], row: int, column: int, text: str) -> None:
    rows.extend([] for _ in range(row + 1 - len(rows)))
    rows[row].extend([None] * (column + 1 - len(rows[row])))
    rows[row][column] = text
