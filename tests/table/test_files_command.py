"""`arena table`."""

import json
import subprocess
import sys

import typer
from typer.testing import CliRunner

from arena.cli.table import table


def run(tmp_path, content, *flags):
    app = typer.Typer()
    app.command()(table)
    path = tmp_path / "t.csv"
    path.write_text(content, "utf-8")
    return CliRunner().invoke(app, [str(path), *flags], catch_exceptions=False)


def test_table_goes_to_standard_output_and_notes_to_standard_error(tmp_path):
    result = run(tmp_path, "Report\na,b\n007,\n", "--json")
    assert json.loads(result.stdout) == {"columns": ["a", "b"], "rows": [["007", None]]}
    assert "t.csv: skipped line 1 ('Report')" in result.stderr


def test_flags_reach_the_reader(tmp_path):
    flags = ["--delimiter", "~", "--header-row", "2", "--last-row", "4", "--empty-rows", "keep", "--pad-rows"]
    result = run(tmp_path, "x~y\na~b\n~\n1\nend\n", "--json", *flags)
    assert json.loads(result.stdout) == {"columns": ["a", "b"], "rows": [[None, None], ["1", None]]}


def test_preview_shows_markup_and_escapes_as_text(tmp_path):
    result = run(tmp_path, "[red]a[/b],b\n:smile:,\x1b[2J\u202e\n")
    for text in ("[red]a[/b]", ":smile:", r"\x1b[2J\u202e", "1 row, 2 columns"):
        assert text in result.stdout


def test_preview_of_a_wide_table_shows_every_column(tmp_path):
    names = [f"measurement_{letter}" for letter in "abcdefghijklmnopqrst"]
    result = run(tmp_path, ",".join(names) + "\n")
    assert [word for word in result.stdout.split() if word in names] == names


def test_importing_the_reader_loads_no_format_library():
    script = "import sys, arena.table.files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"pyarrow", "python_calamine", "chardet"} & set(loaded.stdout.split())
