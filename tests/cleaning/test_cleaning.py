import csv
import json
import os
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from arena.cleaning import clean_by_recipe, clean_with_agent, read_recipe, recipe_bytes
from arena.table.files import Grid, read_file, write_bytes
from arena.wire.errors import ArenaError
from tests.cleaning.tables import accepting, clean, scripted

COLUMNS = ["id", "city", "zip"]
ROWS = [["007", "Leeds", "10"], ["NA", "Leeds", "10"], ["3", "Leeeds", "11"], ["4", " York", "20"]]
TRIM = {"op": "standardize", "column": "city", "method": "trim"}


def recipe_of(*actions, rows=ROWS):
    return clean_with_agent(Grid(COLUMNS, rows), scripted(*actions)).recipe


@pytest.fixture
def file(tmp_path):
    (tmp_path / "in.csv").write_bytes(write_bytes(COLUMNS, ROWS, "csv"))
    return tmp_path / "in.csv"


def saved(folder, *steps, columns=COLUMNS):
    recipe = {"format": 1, "made_on": "", "columns": [{"name": name} for name in columns], "steps": steps}
    (folder / "recipe.json").write_text(json.dumps(recipe))
    return folder / "recipe.json"


def test_the_detective_cleans_a_file_and_its_recipe_cleans_the_next(tmp_path):
    def month(name, prices):
        rows = [[f"{row:03}", prices.get(row, str(100 + row))] for row in range(20)]
        (tmp_path / name).write_bytes(write_bytes(["id", "price"], rows, "csv"))
        return tmp_path / name

    clean(month("may.csv", {row: f"$10{row}" for row in range(5)}), "--out", tmp_path / "a.csv")
    assert read_file(tmp_path / "a.csv").rows == [[f"{row:03}", str(100 + row)] for row in range(20)]
    changes = list(csv.reader((tmp_path / "a.changes.csv").read_text().splitlines()))
    expected = [[str(row + 1), "changed", "price", f"$10{row}", f"10{row}"] for row in range(5)]
    assert [line[:5] for line in changes[1:]] == expected
    clean(month("june.csv", {9: "$109"}), "--recipe", tmp_path / "a.recipe.json", "--out", tmp_path / "b.csv")
    assert read_file(tmp_path / "b.csv").rows[9] == ["009", "109"]


def test_a_respelling_carries_over_and_a_repair_of_one_row_is_refused():
    cells = [[2, "city", "Leeds"], [2, "zip", "10"]]
    recipe = recipe_of({"op": "set_cells", "cells": cells}, {"op": "drop_rows", "rows": [0]})
    cleaned = clean_by_recipe(Grid(COLUMNS, [["8", "Leeeds", "11"], ["9", "Hull", "11"], ROWS[3]]), recipe)
    assert cleaned.rows == [["8", "Leeds", "11"], ["9", "Hull", "11"], ROWS[3]]
    assert [note.partition(":")[0] for note in cleaned.notes] == [
        "Refused step 2 (set_cells, 1 cell of zip)",
        "Refused step 3 (drop_rows, 1 row)",
    ]


@pytest.mark.parametrize("cities", [["Leeds"] * 3 + ["Leeeds"] * 2, ["Ward A"] * 4 + ["Ward B"]])
def test_a_value_that_may_be_right_elsewhere_is_not_mapped(cities):
    rows = [[str(at), city, None] for at, city in enumerate(cities)]
    recipe = recipe_of({"op": "set_cells", "cells": [[4, "city", cities[0]]]}, rows=rows)
    assert clean_by_recipe(Grid(COLUMNS, rows[::-1]), recipe).changes == []


def test_a_list_of_values_that_is_just_trimming_trims_values_it_never_saw():
    rows = [["1", city, None] for city in (" a", "b ", " c ", "x")]
    mapping = {" a": "a", "b ": "b", " c ": "c", "x": "y"}
    recipe = recipe_of({"op": "map_values", "column": "city", "mapping": mapping}, rows=rows)
    cleaned = clean_by_recipe(Grid(COLUMNS, [["1", " new ", None], ["2", "x", None]]), recipe)
    assert [row[1] for row in cleaned.rows] == ["new", "y"]


def test_on_its_own_table_a_saved_recipe_gives_the_same_result(tmp_path):
    agent = scripted(TRIM, {"op": "drop_rows", "rows": [1]}, {"op": "undo"}, {"op": "drop_rows", "rows": [0]})
    recipe = clean_with_agent(Grid(COLUMNS, ROWS), agent).recipe
    (tmp_path / "r.json").write_bytes(recipe_bytes(accepting(recipe)))
    again = clean_by_recipe(Grid(COLUMNS, ROWS), read_recipe(tmp_path / "r.json"))
    assert (again.rows, again.notes) == ([ROWS[1], ROWS[2], ["4", "York", "20"]], [])
    assert again.changes[0][:5] == [1, "row_dropped", "id", "007", None]


def test_missing_and_added_columns_are_named_and_cost_no_row():
    rows = [*ROWS, ROWS[0], ["5", None, "1"]]
    recipe = accepting(recipe_of(TRIM, {"op": "remove_duplicates"}, {"op": "drop_missing"}, rows=rows))
    fewer = clean_by_recipe(Grid(["city", "new"], [[" a", None], [" a", None]]), recipe)
    assert fewer.rows == [["a", None], ["a", None]]
    assert ["'id', 'zip'" in note for note in fewer.notes] == [True, False, True, True]
    assert len(clean_by_recipe(Grid([*COLUMNS, "new"], [[*ROWS[0], None]]), recipe).rows) == 1
    with pytest.raises(ArenaError, match="none of the columns"):
        clean_by_recipe(Grid(["other"], [["x"]]), recipe)


@pytest.mark.parametrize(("text", "complaint"), [('{"format": 3}', "has format 3"), ("[", "not a recipe")])
def test_a_recipe_that_cannot_be_read_is_refused(tmp_path, text, complaint):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(ArenaError, match=complaint):
        read_recipe(tmp_path / "r.json")


@pytest.mark.parametrize("link", [os.symlink, os.link, None])
@pytest.mark.parametrize("name", ["out.csv", "out.changes.csv"])
def test_the_input_is_never_overwritten(file, link, name):
    before, out = file.read_bytes(), file.with_name("out.csv")
    if link is None:
        out = file.parent / "nowhere" / ".." / file.name
    else:
        link(file, file.with_name(name))
    with pytest.raises(ArenaError, match="never overwritten"):
        clean(file, "--out", out, "--force")
    assert file.read_bytes() == before


def test_another_file_is_replaced_only_with_force(file):
    out = file.with_name("out.csv")
    out.write_text("mine")
    with pytest.raises(ArenaError, match="--force"):
        clean(file, "--out", out)
    assert out.read_text() == "mine"
    clean(file, "--out", out, "--agent", "idle", "--force")
    assert out.read_bytes() == file.read_bytes()


def test_nothing_is_left_behind_when_one_output_cannot_be_written(file):
    with pytest.raises(ArenaError, match="Cannot write"):
        clean(file, "--agent", "idle", "--out", file.with_name("out.csv"), "--changes", file / "changes.csv")
    assert list(file.parent.iterdir()) == [file]


def test_a_workbook_keeps_its_numbers_dates_and_text(tmp_path):
    rows = [
        ["code", "n", "at"],
        ["007", 0.1 + 0.7, datetime(2021, 3, 4, 5, 6)],
        ["1", 2, True],
        ["x", "$3", None],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    steps = [
        {"op": "map_values", "column": c, "mapping": m}
        for c, m in (("n", {"$3": "3"}), ("code", {"x": "=1+1"}))
    ]
    clean(
        tmp_path / "in.xlsx",
        "--recipe",
        saved(tmp_path, *steps, columns=rows[0]),
        "--out",
        tmp_path / "o.xlsx",
    )
    sheet = openpyxl.load_workbook(tmp_path / "o.xlsx").active
    assert list(map(list, sheet.values)) == [*rows[:3], ["=1+1", 3, None]]
    assert sheet["A4"].data_type == "s"


def test_parquet_keeps_its_types(tmp_path):
    cells = {
        "id": [2**60 + 1, None],
        "code": ["007", "NA"],
        "price": [Decimal("1.50"), Decimal("2.00")],
        "day": [date(2021, 3, 4), None],
        "at": [datetime(2021, 3, 4, 5, 6, 7, 8), None],
        "tags": [["a"], []],
    }
    pyarrow.parquet.write_table(pyarrow.table(cells), tmp_path / "in.parquet")
    clean(tmp_path / "in.parquet", "--agent", "idle", "--out", tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict() == cells


def test_json_keeps_its_digits_and_types(tmp_path):
    line = '{"a":1.50,"b":"1.50","c":true,"d":[1,{"e":null}],"f":123456789012345678901234567890,"g":null}\n'
    (tmp_path / "in.jsonl").write_text(line)
    clean(tmp_path / "in.jsonl", "--agent", "idle", "--out", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == line
