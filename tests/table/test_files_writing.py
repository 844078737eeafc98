import io
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

from arena.table.files import FORMATS, format_of, read_bytes, write_bytes
from arena.wire.errors import ArenaError

TEXTS = ["007", "NA", "=1+1", " a ", 'say "x", y', "a\tb", "a\nb", "a\r\nb", "é😀", "<r>&</r>", "_x0041_"]
NUMBERS = [(2**70, "1180591620717411303424"), (0.1 + 0.2, "0.30000000000000004"), (7, "7"), (None, None)]


@pytest.mark.parametrize("format", FORMATS)
def test_what_is_written_reads_back_the_same(format):
    cases = [*zip(TEXTS, TEXTS, strict=True), *NUMBERS]
    data = write_bytes(["id", "value"], [[at, cell] for at, (cell, _) in enumerate(cases)], format)
    grid = read_bytes(data, f"table.{format}")
    assert grid.columns == ["id", "value"]
    assert [row[1] for row in grid.rows] == [text for _, text in cases]


def test_text_in_a_workbook_stays_text():
    data = write_bytes(["=a", "b", "c", "d"], [["=1+1", "007", 7, True]], "xlsx")
    header, row = openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows()
    assert header[0].data_type == "s"
    assert [(cell.value, cell.data_type) for cell in row] == [
        ("=1+1", "s"),
        ("007", "s"),
        (7, "n"),
        (True, "b"),
    ]


def test_a_parquet_column_is_text_unless_one_type_holds_every_cell():
    rows = [[1, 1, 1, 2**60, True], [None, 2.5, "x", 0.5, None]]
    table = pyarrow.parquet.read_table(io.BytesIO(write_bytes(list("abcde"), rows, "parquet")))
    assert list(map(str, table.schema.types)) == ["int64", "double", "string", "string", "bool"]


def test_a_cell_too_long_for_a_workbook_is_refused_rather_than_cut():
    with pytest.raises(ArenaError, match="40,000 characters"):
        write_bytes(["a"], [["x" * 40_000]], "xlsx")


def test_the_suffix_chooses_the_format():
    assert format_of(Path("a.NDJSON")) == "jsonl"
    with pytest.raises(ArenaError, match=r"\.csv, \.tsv"):
        format_of(Path("a.xls"))
