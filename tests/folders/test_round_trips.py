import csv
import io
import json
import os

import pandas as pd
import pytest

from arena import Local
from arena.client.dataframes import Viewed
from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.folders.agent import FolderAgent, view_contents
from arena.folders.contents import Contents, ProgramFailed
from arena.folders.reading import actions_for, read_folder
from arena.folders.writing import folder_files, write_folder
from arena.table.files import write_bytes

CATALOGUE = Catalogue()
TASKS = [task.id for task in CATALOGUE.newest() if not task.sources]
EXPERT_TASKS = [task.id for task in CATALOGUE.newest() if task.sources]


def one_column(cells, compare="typed", **rule):
    table = {"name": "t", "min_rows": 0, "columns": [{"name": "c", **rule}]}
    brief = {"description": "", "instructions": [], "compare": compare, "tables": [table]}
    return Contents("t@1", brief, [Viewed("t", ["c"], [[row, cell] for row, cell in enumerate(cells)])])


def changes(contents, data):
    """By row id, each new cell with its type."""
    actions = actions_for(contents, {"t.csv": data})
    return {row: (cell, type(cell)) for action in actions for row, _, cell in action["cells"]}


def requoted_and_reversed(data):
    header, *rows = csv.reader(io.StringIO(data.decode(), newline=""))
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([header, *reversed(rows)])
    return text.getvalue().encode("utf-8-sig")


def through_windows_text_mode(data):
    return data.replace(b"\n", b"\r\n")


def through_pandas(data):
    return pd.read_csv(io.BytesIO(data)).to_csv().encode()


def rewriting(rewrite):
    class Rewriter(FolderAgent):
        def edit(self, contents):
            files = folder_files(contents)
            return actions_for(contents, {name: rewrite(files[name]) for name in contents.by_file_name()})

    return Rewriter


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", [requoted_and_reversed, through_pandas])
@pytest.mark.parametrize("task", TASKS)
def test_rewriting_the_files_breaks_no_cell_of_any_task(task, rewrite):
    grade = Local(CATALOGUE).play(rewriting(rewrite), task, seed=3).observation["grade"]
    assert grade["error_drop"] >= 0
    assert grade["damage"] == {"cells_broken": 0, "rows_lost": 0}


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT_TASKS)
def test_rewriting_the_files_of_an_expert_task_changes_nothing(task):
    player = Local(CATALOGUE)
    contents = view_contents(player, player.reset(task, seed=3).observation)
    for rewrite in (bytes, requoted_and_reversed, through_windows_text_mode, through_pandas):
        assert rewriting(rewrite)().edit(contents) == [], rewrite.__name__


@pytest.mark.slow
@pytest.mark.parametrize("task", [*TASKS, *EXPERT_TASKS])
def test_files_that_hold_the_truth_score_1_on_any_task(task):
    truths = deal(CATALOGUE.get(task), 3).truths

    class Oracle(FolderAgent):
        def edit(self, contents):
            files = {}
            for name, table in contents.by_file_name().items():
                truth = truths[table.name]
                rows = {origin: row for row, origin in enumerate(truth.origin.tolist()) if origin >= 0}
                columns = [truth.columns[column].cells() for column in table.columns]
                true_rows = [[row, *(cells[row] for cells in columns)] for row in rows.values()]
                files[name] = write_bytes(["_row", *table.columns], true_rows, "csv")
            return actions_for(contents, files)

    assert Local(CATALOGUE).play(Oracle, task, seed=3).observation["grade"]["score"] == 1


@pytest.mark.parametrize("rewrite", [bytes, requoted_and_reversed, through_windows_text_mode, through_pandas])
@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        ([5, None, 9007199254740993], {"type": "integer"}),
        ([5, 5.0, 0.1 + 0.2, 1e-7, 0.000123456789012345, -0.0, None], {"type": "number"}),
        (["007", "12345", "+4412", "1e5"], {"type": "text"}),
        (["007", "5", "1.50", None], {}),
        (["12", "12.5", None], {"type": "number", "compare": "text"}),
        (["12", None], {"type": "integer", "compare": "text"}),
        (["12.50", "007", 5, ""], {"type": "number", "compare": "value"}),
        ([True, False, None], {"type": "boolean"}),
        (["TRUE", "false"], {"type": "text"}),
        (["NA", "DE"], {"pattern": "[A-Z]{2}"}),
        (["None", "Mild"], {"allowed": ["None", "Mild"]}),
        (["None", "NULL", "Lind"], {"type": "text", "case": "name", "required": True}),
        (["", None, " a ", 'say "hi", twice', "two\nlines", "cr\r\nlf", "=1+1", "é\x01😀"], {"type": "text"}),
        ([1, "1", True, "one", 1.5], {}),
    ],
)
def test_rewritten_column_changes_nothing(cells, rule, rewrite):
    contents = one_column(cells, **rule)
    assert changes(contents, rewrite(folder_files(contents)["t.csv"])) == {}


@pytest.mark.parametrize(
    ("old", "rule", "text", "new"),
    [
        (1, {"type": "integer"}, "12.0", 12),
        ("12", {"type": "integer"}, "12", 12),
        ("12.50", {"type": "number"}, "12.50", 12.5),
        (1, {"type": "integer"}, "1.5", 1.5),
        (1, {"type": "number"}, "1,200", "1,200"),
        (1, {"type": "number"}, "nan", "nan"),
        (1, {"type": "number"}, "1e999", "1e999"),
        (9007199254740993, {"type": "integer"}, "9007199254740992", 9007199254740992),
        (1234, {"type": "text"}, "01234", "01234"),
        (1234, {"type": "text"}, "1234", "1234"),
        ("1234.0", {"type": "text"}, "1234", "1234"),
        ("001234", {"pattern": r"\d{4}"}, "1234", "1234"),
        ("yes", {"type": "boolean"}, "True", True),
        ("N/A", {"type": "text"}, "", None),
        ("N/A", {"type": "number", "required": True}, "", None),
        (3, {}, "4", 4),
        ("3", {}, "4", "4"),
        ("1.5", {"type": "number", "compare": "text"}, "2.50", "2.50"),
        ("x", {"type": "integer", "compare": "text"}, "2.0", 2),
    ],
)
def test_cell_is_read_back_by_the_briefs_type(old, rule, text, new):
    assert changes(one_column([old], **rule), f'_row,c\n0,"{text}"\n'.encode()) == {0: (new, type(new))}


def test_zeros_stripped_from_one_cell_and_kept_in_another_were_meant():
    assert changes(one_column(["007", "008"]), b"_row,c\n0,7\n1,008\n") == {0: ("7", str)}


def test_deleted_lines_drop_their_rows():
    actions = actions_for(one_column("abc"), {"t.csv": b"c,_row\nb,1.0\n\n,\n"})
    assert actions == [{"op": "drop_rows", "table": "t", "rows": [0, 2]}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "t.csv is empty"),
        (b"_row\n0\n", "lost the column 'c'"),
        (b"c\na\n", "lost the column '_row'"),
        (b"_row;c\n0;a\n", "commas between them, and it is '_row;c'"),
        (b"_row,c,d\n0,a,b\n", "new column, 'd'"),
        (b"_row,c,c\n0,a,b\n", "'c' twice"),
        (b"_row,c\n0,a\n7,b\n", "line 3: no row was dealt with _row '7'"),
        (b"_row,c\n,a\n", "line 2: no row was dealt with _row ''"),
        (b"_row,c\n0,a\n0,a\n", "line 3: _row 0 is there twice"),
        (b"_row,c\n0,a,b\n", "line 2 has 3 cells"),
        (b'_row,c\n0,"a\n', "line 2 is not CSV"),
        (b"_row,c\n0,caf\xe9\n", "line 2 is not UTF-8"),
        pytest.param(b"_row,c\n0," + b"a" * 200_000, "row 0, column 'c': A cell holds at most", id="long"),
    ],
)
def test_spoilt_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(ProgramFailed, match=cause):
        actions_for(one_column("a"), {"t.csv": data})


@pytest.mark.parametrize(
    ("replace", "cause"),
    [
        (lambda path, other: None, "No such file"),
        (lambda path, other: path.symlink_to(other), "plain file"),
        (lambda path, other: path.hardlink_to(other), "plain file"),
        (lambda path, other: os.mkfifo(path), "plain file"),
        (lambda path, other: (path.touch(), os.truncate(path, 1 << 32)), "past its limit"),
    ],
)
def test_only_a_plain_file_within_the_limit_is_read(tmp_path, replace, cause):
    (tmp_path / "other").write_text("_row,c\n0,secret\n")
    replace(tmp_path / "t.csv", tmp_path / "other")
    with pytest.raises(ProgramFailed, match=cause):
        read_folder(one_column("a"), tmp_path)


def test_any_table_name_gives_its_own_file_inside_the_folder(tmp_path):
    names = ["../up", "Orders", "orders", "nul", "-rf", "é" * 300]
    briefs = [{"name": name, "min_rows": 0, "columns": [{"name": "_row"}]} for name in names]
    tables = [Viewed(name, ["_row"], [[0, "a"]]) for name in names]
    contents = Contents("t@1", {"description": "", "instructions": [], "tables": briefs}, tables)
    write_folder(contents, tmp_path)
    listed = json.loads((tmp_path / "brief.json").read_bytes())["tables"]
    stems = ["___up", "Orders", "orders_", "nul_", "_rf", "é" * 50]
    assert [table["file"] for table in listed] == [f"{stem}.csv" for stem in stems]
    assert (tmp_path / "Orders.csv").read_bytes() == b"__row,_row\r\n0,a\r\n"
    assert actions_for(contents, read_folder(contents, tmp_path)) == []
