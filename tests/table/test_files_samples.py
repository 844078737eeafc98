"""Files from the test suites of other readers, and real dirty tables."""

import csv
import json
from pathlib import Path

import pytest

from arena.table.files import read_file

SHARED = Path(__file__).parents[3] / "shared"
SPECTRUM = SHARED / "files" / "csv-spectrum"
CSVKIT = SHARED / "files" / "csvkit"

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the sample files in ../shared are absent")


@pytest.mark.parametrize(
    "name",
    ["comma_in_quotes", "empty_crlf", "escaped_quotes", "json", "newlines_crlf", "quotes_and_newlines"],
)
def test_csv_spectrum_file_gives_its_published_records(name):
    grid = read_file(SPECTRUM / f"{name}.csv")
    records = [{key: cell or "" for key, cell in zip(grid.columns, row, strict=True)} for row in grid.rows]
    assert records == json.loads((SPECTRUM / f"{name}.expected.json").read_bytes())


@pytest.mark.parametrize("name", ["test.xlsx", "test_skip_lines.xlsx"])
def test_csvkit_workbook_gives_its_published_values(name):
    spelling = {"True": "true", "False": "false", "": None}
    _, *expected = csv.reader((CSVKIT / "xlsx.expected.csv").read_text("utf-8").splitlines())
    assert read_file(CSVKIT / name).rows == [[spelling.get(cell, cell) for cell in row] for row in expected]


@pytest.mark.parametrize("name", ["test_utf16_little.csv", "test_utf8_bom.csv"])
def test_file_with_a_byte_order_mark_is_decoded(name):
    assert read_file(CSVKIT / name).rows[-1] == ["4", "5", "ʤ"]


def test_government_file_loses_its_padding_and_keeps_its_codes():
    grid = read_file(CSVKIT / "FY09_EDU_Recipients_by_State.csv")
    assert (grid.columns[-1], grid.rows[0][2]) == ("TOTAL", "01")
    assert any(grid.rows[-1])


@pytest.mark.parametrize(("pair", "wrong_cells"), [("hospital", 509), ("beers", 4362)])
def test_real_pair_differs_in_its_published_number_of_cells(pair, wrong_cells):
    dirty, clean = (read_file(SHARED / "data" / pair / name) for name in ("dirty.csv", "clean.csv"))
    rows = zip(dirty.rows, clean.rows, strict=True)
    assert sum(a != b for row, twin in rows for a, b in zip(row, twin, strict=True)) == wrong_cells
    assert dirty.notes == clean.notes == []
