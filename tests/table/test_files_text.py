"""Delimited text, as people save it."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.table.files import ReadOptions, read_bytes, read_file
from arena.wire.errors import ArenaError

TIDY = "id,name,city\n007,José,Zürich\n8,NA,\n"
COLUMNS = ["id", "name", "city"]
ROWS = [["007", "José", "Zürich"], ["8", "NA", None]]


def read(content, name="t.csv", **options):
    return read_bytes(
        content if isinstance(content, bytes) else content.encode(), name, ReadOptions(**options)
    )


def test_tidy_file_is_read_without_a_note():
    grid = read(TIDY)
    assert (grid.columns, grid.rows, grid.notes, grid.gaps) == (COLUMNS, ROWS, [], [])


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (TIDY.replace("\n", "\r\n"), ""),
        (TIDY.replace("\n", "\r"), ""),
        (TIDY.rstrip(), ""),
        (TIDY + "\x1a", ""),
        (TIDY.encode("utf-8-sig"), ""),
        (TIDY.encode("utf-16"), ""),
        (TIDY.encode("utf-32"), ""),
        (TIDY.encode("utf-16-be"), "utf-16-be"),
        (TIDY.encode("cp1252"), "cp1252, which gives 'José', 'Zürich'"),
        (TIDY.replace(",", ";"), "semicolon"),
        (TIDY.replace(",", "\t"), "tab"),
        (TIDY.replace(",", "|"), "pipe"),
        ("sep=;\n" + TIDY.replace(",", ";"), "'sep=;'"),
        ("\n\n" + TIDY, "skipped lines 1 to 2"),
        ("Customers\n" + TIDY, "skipped line 1 ('Customers')"),
        ("Customers 2024,,\n,,\n" + TIDY, "skipped lines 1 to 2"),
        ("Customers\nExported:,2024-01-31\n" + TIDY, "skipped lines 1 to 2"),
        ("# one, two\n" + TIDY, "skipped line 1"),
        (f"```csv\n{TIDY}```\n", "Markdown fence"),
        (TIDY + ",,\n\n", "2 empty rows at lines 4, 5"),
        (TIDY.replace("\n8", "\n  \n8"), "1 empty row at line 3"),
        (TIDY.replace("\n", ",,\n"), "2 empty columns"),
        (TIDY.replace("Zürich", "Zürich,"), "1 empty column"),
        (TIDY.replace("name", " name "), "trimmed"),
    ],
)
def test_file_saved_another_way_gives_the_same_table(content, note):
    grid = read(content)
    assert (grid.columns, grid.rows) == (COLUMNS, ROWS)
    assert note in " ".join(grid.notes) if note else grid.notes == []


@pytest.mark.parametrize(
    "value",
    ["02139", "NA", "null", "9007199254740993", "1.50", " a  b ", " ", "=1+1", '5" nail', "x" * 200_000],
)
def test_value_is_never_changed(value):
    assert read(f"a,b\nx,{value}\n").rows == [["x", value]]


CELLS = st.text('ab1 ,;|\t"\r\né#', max_size=5)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS).filter(any), max_size=6), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_comes_back(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([COLUMNS, *rows])
    grid = read(text.getvalue(), delimiter=delimiter)
    assert (grid.columns, grid.rows) == (COLUMNS, [[cell or None for cell in row] for row in rows])


def test_decimal_commas_do_not_hide_semicolons():
    assert read("a;b\n1,5;2,5\n3,5;4,5\n").rows == [["1,5", "2,5"], ["3,5", "4,5"]]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Иван Петров", "Анна Смирнова", "Сергей Кузнецов, Новосибирск"], "cp1251"),
        (["山田太郎 東京都", "さとう はなこ 大阪府"], "cp932"),
    ],
)
def test_other_scripts_are_not_read_as_western(names, encoding):
    content = "id\tname\n" + "".join(f"1\t{name}\n" for name in names)
    assert [row[1] for row in read(content.encode(encoding), "t.tsv").rows] == names


def test_skipped_empty_rows_leave_gaps_by_which_twins_can_be_compared():
    dirty, clean = read("a,b\n1,x\n,\n3,z\n,\n"), read("a,b\n,\n2,y\n3,z\n")
    assert len(dirty.rows) == len(clean.rows) == 2
    assert (dirty.gaps, clean.gaps) == ([1], [0])


def test_empty_rows_can_be_kept_in_place():
    grid = read("a,b\n1,x\n,\n\n3,z\n,\n\n", empty_rows="keep")
    assert grid.rows == [["1", "x"], [None, None], [None, None], ["3", "z"], [None, None]]


def test_one_column_file_keeps_its_empty_cells():
    assert read('a\n1\n\n \n2\n""\n\n').rows == [["1"], [None], [" "], ["2"], [None]]
    assert read("a\n1\n\n2\n", empty_rows="skip").rows == [["1"], ["2"]]


def test_made_up_names_never_take_a_real_one():
    assert read("a,a,a_2,,column_4\n1,2,3,4,5\n").columns == ["a", "a_3", "a_2", "column_5", "column_4"]


def test_data_frame_index_does_not_make_the_header_a_title():
    assert read(",name\n0,Ann\n1,Bob\n").rows == [["0", "Ann"], ["1", "Bob"]]


@pytest.mark.parametrize(
    ("content", "rows", "note"),
    [
        ("a,b\nx,1\nTotal,1\n", 2, "--last-row 2"),
        ("a,b\nx,1\n\nSource: us,\n", 2, "--last-row 2"),
        ("a,b\n,kg\nx,1\n", 2, "units"),
        ("a,b\nx,1\na,b\ny,2\n", 3, "header is repeated"),
        ("a, b\nx, 1\n", 1, "--delimiter ', '"),
        ("Ann,1\nBob,2\n", 1, "--header-row 0"),
    ],
)
def test_doubtful_rows_are_kept_and_pointed_out(content, rows, note):
    grid = read(content)
    assert len(grid.rows) == rows
    assert note in " ".join(grid.notes)


@pytest.mark.parametrize(
    ("content", "line", "flag", "options", "rows"),
    [
        ("a,b\n1\n2,3\n", 2, "--pad-rows", {"pad_rows": True}, [["1", None], ["2", "3"]]),
        (
            'a,b\n"x\ny",1\n2,3,4\n',
            4,
            "--pad-rows",
            {"pad_rows": True},
            [["x\ny", "1", None], ["2", "3", "4"]],
        ),
        ("a,b\n1,2\n1 row\n", 3, "--last-row 2", {"last_row": 2}, [["1", "2"]]),
        ('a,b\n1,"x\n2,y\n', 2, "--quote none", {"quote": "none"}, [["1", '"x'], ["2", "y"]]),
        ('a,b\n1,"x \\"y\\""\n', 2, "--escape", {"escape": "\\"}, [["1", 'x "y"']]),
        ("a;b,c\n1;2,3\n", 1, "--delimiter semicolon", {"delimiter": "semicolon"}, [["1", "2,3"]]),
        ("price\n1,5\n2,5\n", 1, "--delimiter none", {"delimiter": "none"}, [["1,5"], ["2,5"]]),
        ("name\nDoe, J\nRoe, R\n", 1, "--delimiter none", {"delimiter": "none"}, [["Doe, J"], ["Roe, R"]]),
        ("Sales,\nname,2019\nx,1\n", 1, "--header-row 2", {"header_row": 2}, [["x", "1"]]),
        ("a,b,,\np,q,r,s\nw,x,y,z\n", 1, "--header-row 1", {"header_row": 1}, [[*"pqrs"], [*"wxyz"]]),
    ],
)
def test_refusal_names_the_line_and_a_flag_that_works(content, line, flag, options, rows):
    with pytest.raises(ArenaError, match=f"^t.csv, line {line}: .*{flag}"):
        read(content)
    assert read(content, **options).rows == rows


def test_lines_outside_the_chosen_rows_may_be_broken():
    assert read('"Title\na;b\n1;2\n"footer\n', header_row=2, last_row=3).rows == [["1", "2"]]


def test_file_without_a_header_gets_numbered_columns():
    grid = read('1, "x, y"\n', header_row=0, delimiter=", ")
    assert (grid.columns, grid.rows) == (["column_1", "column_2"], [["1", "x, y"]])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b"\xef\xbb\xbf \n", {}, "is empty"),
        (",,\n,,\n", {}, "no values"),
        (bytes(range(256)) * 4, {}, "binary data"),
        ("a,b\n1,\0\n", {}, "line 2: a zero byte"),
        ("a\né\nü\n".encode() + b"\xe9\n", {}, "line 4: byte 0xE9 is not valid utf-8"),
        (b"\x1f\x8b\x08\x00", {}, "compressed"),
        ("<html><table>", {}, "HTML"),
        (TIDY, {"encoding": "klingon"}, "'klingon' is unknown"),
        (TIDY, {"delimiter": "ab"}, "one character"),
        (TIDY, {"delimiter": '"'}, "must differ"),
        (TIDY, {"header_row": 9}, "--header-row 9"),
        (TIDY, {"header_row": 2, "last_row": 1}, "--last-row 1"),
        ('a,b\n"x\n\x1b[2J"\n', {}, r"'x\\n\\x1b\[2J'"),
    ],
)
def test_bad_input_is_refused_in_one_line(content, options, message):
    with pytest.raises(ArenaError, match=f"^t.csv.*{message}") as refusal:
        read(content, **options)
    assert refusal.value.message.isprintable()


def test_missing_file_and_folder_are_named(tmp_path):
    with pytest.raises(ArenaError, match=r"absent\.csv: no such file"):
        read_file(tmp_path / "absent.csv")
    with pytest.raises(ArenaError, match="is a folder"):
        read_file(tmp_path)
