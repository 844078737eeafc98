"""Workbooks, JSON and Parquet: formats whose values have types."""

import io
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from arena.table.files import ReadOptions, read_bytes
from arena.wire.errors import ArenaError


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def parquet(**columns):
    data = io.BytesIO()
    pq.write_table(pa.table(columns), data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("007", "007"),
        (" a  b ", " a  b "),
        (12.0, "12"),
        (0.1, "0.1"),
        (1e-7, "0.0000001"),
        (True, "true"),
        (None, None),
        ("#N/A", "#N/A"),
        ("=1+1", "=1+1"),
        (date(2021, 3, 4), "2021-03-04"),
        (datetime(2021, 3, 4, 5, 6, 7), "2021-03-04T05:06:07"),
        (time(9, 30), "09:30:00"),
        (timedelta(hours=36), "36:00:00"),
    ],
)
def test_spreadsheet_value_becomes_its_text(value, text):
    assert read_bytes(workbook(S=[["a", "b"], ["x", value]]), "t.xlsx").rows == [["x", text]]


def test_long_whole_number_in_a_sheet_keeps_its_digits():
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(S=[["id"], [777]]))) as old, zipfile.ZipFile(data, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b">777<", b">9007199254740993<"))
    assert read_bytes(data.getvalue(), "t.xlsx").rows == [["9007199254740993"]]


def test_midnight_is_a_time_only_among_times():
    day, noon = datetime(2021, 3, 4), datetime(2021, 3, 4, 12)
    grid = read_bytes(workbook(S=[["a", "b"], [day, day], [noon, day], [noon, noon]]), "t.xlsx")
    assert grid.rows[0] == ["2021-03-04T00:00:00", "2021-03-04"]


def test_table_is_found_below_a_title_and_beside_a_margin():
    data = workbook(S=[[None, "Report"], [], [None, "a", "b"], [None, 1, 2], [], [None, 3, 4]])
    grid = read_bytes(data, "misnamed.csv")
    assert (grid.columns, grid.rows, grid.gaps) == (["a", "b"], [["1", "2"], ["3", "4"]], [1])
    assert "skipped rows 1 to 2 ('Report')" in grid.notes[0]


def test_one_of_several_sheets_must_be_chosen():
    data = workbook(Jan=[["a", "b"], [1, 2]], Feb=[["a", "b"], [3, 4]])
    with pytest.raises(ArenaError, match="--sheet: 'Jan', 'Feb'"):
        read_bytes(data, "t.xlsx")
    with pytest.raises(ArenaError, match="no sheet 'Mar'"):
        read_bytes(data, "t.xlsx", ReadOptions(sheet="Mar"))
    for sheet in ("Feb", "feb", "2"):
        assert read_bytes(data, "t.xlsx", ReadOptions(sheet=sheet)).rows == [["3", "4"]]


def test_empty_hidden_and_cover_sheets_are_passed_over_with_a_note():
    data = workbook(["Old"], Cover=[["Read me"]], Data=[["a", "b"], [1, 2]], Old=[["c", "d"]], Blank=[])
    grid = read_bytes(data, "t.xlsx")
    assert grid.rows == [["1", "2"]]
    assert "'Cover', 'Old', 'Blank'" in grid.notes[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", '[{"a": "007", "b": 1.50}, {"b": 9007199254740993, "a": null}]'),
        ("t.txt", '[{"a": "007", "b": 1.50}, {"b": 9007199254740993}]'),
        ("t.jsonl", '{"a": "007", "b": 1.50}\r\n\r\n{"a": "", "b": 9007199254740993}\r\n'),
        ("t.json", '[["a", "b"], ["007", 1.50], [null, 9007199254740993]]'),
        ("t.json", '{"columns": ["a", "b"], "rows": [["007", 1.50], [null, 9007199254740993]]}'),
        ("t.json", '{"a": ["007", null], "b": [1.50, 9007199254740993]}'),
        ("t.json", '{"a": {"0": "007", "1": null}, "b": {"0": 1.50, "1": 9007199254740993}}'),
        ("t.json", '{"0": {"a": "007", "b": 1.50}, "1": {"b": 9007199254740993}}'),
        ("t.json", '{"n": 2, "result": {"items": [{"a": "007", "b": 1.50}, {"b": 9007199254740993}]}}'),
    ],
)
def test_json_of_any_usual_shape_keeps_its_digits(name, text):
    grid = read_bytes(text.encode(), name)
    assert (grid.columns, grid.rows) == (["a", "b"], [["007", "1.50"], [None, "9007199254740993"]])


def test_nested_json_stays_json():
    grid = read_bytes(rb'[{"a": {"x": [1.0, "\u00e9\ud83d\ude00", null]}, "b": true}]', "t.json")
    assert grid.rows == [['{"x":[1.0,"é😀",null]}', "true"]]


def test_empty_json_record_is_a_row_unless_told_otherwise():
    data = b'[{"a": null, "b": null}, {"a": 1, "b": 2}]'
    assert read_bytes(data, "t.json").rows == [[None, None], ["1", "2"]]
    assert read_bytes(data, "t.json", ReadOptions(empty_rows="skip")).rows == [["1", "2"]]


def test_one_of_several_json_lists_must_be_chosen():
    data = b'{"users": [{"a": 1}], "orders": [{"a": 2}]}'
    with pytest.raises(ArenaError, match="--sheet: 'users', 'orders'"):
        read_bytes(data, "t.json")
    assert read_bytes(data, "t.json", ReadOptions(sheet="orders")).rows == [["2"]]


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (pa.array([9007199254740993]), "9007199254740993"),
        (pa.array([0.1], pa.float32()), "0.1"),
        (pa.array([float("nan")]), "NaN"),
        (pa.array([Decimal("1.50")]), "1.50"),
        (pa.array(["007"]).dictionary_encode(), "007"),
        (pa.array([""]), None),
        (pa.array([date(2021, 3, 4)]), "2021-03-04"),
        (pa.array([1], pa.timestamp("ns")), "1970-01-01T00:00:00.000000001"),
        (pa.array([0], pa.timestamp("ms", "+02:00")), "1970-01-01T02:00:00+02:00"),
        (pa.array([[1, None]]), "[1,null]"),
        (pa.array([b"\xff"]), "0xff"),
    ],
)
def test_parquet_value_becomes_its_text(values, text):
    assert read_bytes(parquet(a=values), "t.parquet").rows == [[text]]


def test_row_numbers_from_pandas_are_not_a_column():
    assert read_bytes(parquet(a=["x"], __index_level_0__=[5]), "t.parquet").columns == ["a"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.xlsx", workbook(S=[]), "sheet 'S' is empty"),
        ("t.xlsx", workbook(S=[["a"]])[:200], "not a readable workbook"),
        ("t.parquet", parquet(a=[1])[:-9], "not a readable Parquet file"),
        ("t.jsonl", b'{"a": 1}\n{"a": oops}\n', "line 2: not valid JSON.*'oops}'"),
        ("t.json", b'[{"a": 1},\n]', "not valid JSON.*comma"),
        ("t.json", b'[{"a": 1, "a": 2}]', "key 'a' twice"),
        ("t.json", b'[{"a": 1}, 7]', "record 2: expected an object"),
        ("t.json", b'{"a": [1], "b": [1, 2]}', "column 'b' has 2 values"),
        ("t.json", rb'[{"a": "\ud83d"}]', "half of a character"),
        ("t.json", b"[]", "empty"),
        ("t.json", b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_file_is_refused_with_its_cause(name, data, message):
    with pytest.raises(ArenaError, match=f"^{name}.*{message}"):
        read_bytes(data, name)
