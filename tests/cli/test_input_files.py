"""Commands, given files that are too large or that only look right."""

import gzip
import io
import json
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from arena import cli
from arena.table.files import read_bytes

MIB = 2**20


@pytest.fixture
def arena(tmp_path, monkeypatch):
    """Runs a command in a folder with the given files, and gives its last word: a message, or 0."""
    monkeypatch.chdir(tmp_path)
    recursion_limit = sys.getrecursionlimit()

    def run(command, **files):
        for name, content in {"small": b"a,b\n1,2\n", **files}.items():
            (tmp_path / name).write_bytes(content)
        monkeypatch.setattr(sys, "argv", ["arena", *command.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code

    yield run
    sys.setrecursionlimit(recursion_limit)


def nested(levels):
    return b'[{"a":' + b"[" * (levels - 2) + b"]" * (levels - 2) + b"}]"


def workbook(cells):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(data)
    return data.getvalue()


def parquet(values):
    data = io.BytesIO()
    pq.write_table(pa.table({"a": values}), data)
    return data.getvalue()


@pytest.mark.parametrize(
    "command",
    [
        "table big",
        "grade small big --truth small",
        "clean big --out out.csv",
        "clean small --recipe big --out out.csv",
        "audit big",
        "restore big",
    ],
)
def test_file_past_the_size_limit_is_refused_in_one_line(arena, command):
    message = arena(f"{command} --max-size 1", big=b" " * (MIB + 1))
    assert message == "arena: big: the file has 2 MiB, and the limit is 1 MiB; --max-size raises it"


def test_table_has_a_size_limit_by_default(arena, tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(101 * MIB)
    assert "the limit is 100 MiB" in arena("table big")


@pytest.mark.parametrize(
    "content",
    [
        lambda: workbook({f"A{row}": str(row) + "x" * 30_000 for row in range(1, 50)}),
        lambda: workbook({"A1": "a", "A2": 1, "CV200": 2}),
        lambda: parquet(["x" * 30_000] * 50),
        lambda: parquet([None] * 8000),
        lambda: b"a,b\n" + b"1,2\n" * 6000,
        lambda: json.dumps([{f"key {n}": n} for n in range(150)]).encode(),
    ],
    ids=["long texts", "far cell", "repeated text", "empty cells", "short rows", "sparse records"],
)
def test_small_file_that_unpacks_past_the_limit_is_read_once_it_is_raised(arena, content):
    assert "the limit is 1 MiB; --max-unpacked raises it" in arena("table t --max-unpacked 1", t=content())
    assert arena("table t --max-unpacked 2 --header-row 1") == 0


def test_cell_in_the_last_corner_of_a_sheet_is_refused_by_default(arena):
    assert "--max-unpacked" in arena("table t", t=workbook({"A1": "a", "XFD1048576": 1}))


def test_backup_that_unpacks_past_the_limit_is_refused(arena):
    assert "--max-unpacked" in arena("restore b --max-unpacked 1", b=gzip.compress(b" " * 2 * MIB))


@pytest.mark.parametrize(
    "command", ["table t", "audit t", "clean small --recipe t --out o.csv", "restore gz"]
)
def test_json_past_the_nesting_limit_is_refused(arena, command):
    message = arena(command, t=nested(201), gz=gzip.compress(nested(201)))
    assert message.endswith("201 levels, and the limit is 200; --max-nesting raises it")


def test_nesting_up_to_the_limit_is_read_and_brackets_in_text_do_not_count(arena):
    assert arena("table t", t=nested(200)) == 0
    assert arena("table t --max-nesting 600", t=nested(600)) == 0
    assert arena("table t --max-nesting 2", t=b'[{"a": "\\"[[[["}]') == 0


def test_a_program_that_reads_a_file_has_no_limits_unless_it_asks():
    assert len(read_bytes(nested(201), "t.json").rows) == 1


def test_running_out_of_memory_ends_in_one_line(arena, monkeypatch):
    monkeypatch.setattr("arena.cli.table.read", lambda *_: bytearray(2**60))
    assert (
        arena("table small") == "arena: out of memory; use a smaller input, or allow the command more memory"
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize("cap_mib", [200, 260, 320])
def test_table_larger_than_a_real_memory_cap_ends_in_one_line(tmp_path, cap_mib):
    path = tmp_path / "big.csv"
    path.write_text("id,n,t\n" + "".join(f"{n},{n % 977},ab\n" for n in range(1_500_000)))
    script = (
        f"import resource; resource.setrlimit(resource.RLIMIT_AS, [{cap_mib * MIB}] * 2); "
        "from arena.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "table", path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("arena: out of memory") and result.stderr.count("\n") == 1


def test_grade_says_when_a_broken_cell_only_looks_the_same(arena, capsys):
    files = {"dirty": "a,b\nJosé,1\n", "clean": "a,b\nJosé,2\n", "mine": "a,b\nJose\u0301,2\n"}
    assert (
        arena("grade dirty mine --truth clean", **{name: text.encode() for name, text in files.items()}) == 0
    )
    assert "accents are stored in another way" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("mine", "advised"),
    [
        (b"a,b\n1,2\n3,4\n,\n5,6\n", True),
        (b"a,b\n1,2\n3,4\n,\n,\n5,6\n", False),
        (b"a,b\n1,2\n3,4\n,\n5,6\n,\n", False),
    ],
)
def test_grade_advises_keeping_empty_rows_only_if_the_files_then_line_up(arena, mine, advised):
    message = arena("grade dirty mine --truth dirty", dirty=b"a,b\n1,2\n,\n3,4\n5,6\n", mine=mine)
    assert "empty rows in different places" in message
    assert ("--empty-rows keep" in message) is advised
