"""Why a change is made, what is only suggested, and what a recipe does to the next file."""

import itertools
import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena import load_agent
from arena.cleaning import clean_by_recipe, clean_with_agent, read_recipe
from arena.cleaning.recipes import Decision
from arena.table.files import Grid, read_file
from arena.wire.brief import ColumnRule
from arena.wire.errors import ArenaError
from benchmarks.cleaning import measure
from tests.agents.pairs import REAL
from tests.cleaning.tables import COLUMNS, accepting, clean, lines_of, month, scripted, written

Detective = load_agent("detective")
RELEASED = Path(__file__).parents[1] / "fixtures" / "recipe-1"


@pytest.fixture
def may(tmp_path):
    return written(tmp_path / "may.csv", month(5)[0])


def with_step(recipe, column, **fields):
    steps = [replace(step, **fields) if step.do.column == column else step for step in recipe.steps]
    return replace(recipe, steps=tuple(steps))


def test_every_change_has_its_reason_its_evidence_and_a_confidence(may):
    clean(may, "--out", may.with_name("out.csv"))
    assert read_file(may.with_name("out.csv")).rows == month(5)[1]
    lines = lines_of(may.with_name("out.changes.csv"))
    assert len(lines) == 45
    assert all(line["reason"] and line["evidence"] and 0.9 <= float(line["confidence"]) < 1 for line in lines)
    rows = sum(row[2] == lines[0]["after"] for row in month(5)[0].rows)
    assert "misspelling" in lines[0]["reason"]
    assert f"'{lines[0]['after']}' is in {rows} rows" in lines[0]["evidence"]


@pytest.mark.parametrize(
    ("column", "rows", "value"),
    [
        ("member", range(3, 120, 12), "YMCA {}"),
        ("member", [3], "YMCA"),
        ("address", [3, 11, 19, 27, 35, 43], "{} Harbour Lane"),
        ("address", [3], "14A Quarry Road"),
        ("fee", range(3, 120, 12), "under 500"),
        ("fee", range(3, 120, 12), "N/A"),
        ("fee", [3], "9999999"),
    ],
)
def test_a_value_that_may_be_right_stays_even_in_a_damaged_table(column, rows, value):
    grid, place = month(5)[0], COLUMNS.index(column)
    for row in rows:
        grid.rows[row][place] = value.format(row)
    cleaned = clean_with_agent(grid, Detective)
    assert [cleaned.rows[row][place] for row in rows] == [value.format(row) for row in rows]


def test_a_lone_typo_is_suggested_and_made_once_it_is_accepted():
    grid = Grid(["state"], [["California"]] * 60 + [["Calfornia"]])
    cleaned = clean_with_agent(grid, Detective)
    assert (cleaned.rows, cleaned.changes) == (grid.rows, [])
    assert [line[:5] for line in cleaned.suggestions] == [[61, "changed", "state", "Calfornia", "California"]]
    assert clean_by_recipe(grid, accepting(cleaned.recipe)).rows == [["California"]] * 61


def test_a_repeated_row_is_only_suggested_for_dropping(tmp_path):
    rows = month(5)[1]
    file = written(tmp_path / "in.csv", Grid(COLUMNS, [*rows, rows[6]]))
    result = clean(file, "--out", tmp_path / "out.csv", "--suggestions", tmp_path / "asked.csv")
    assert "Dropping 1 row is only suggested" in result.stderr
    assert (tmp_path / "out.csv").read_bytes() == file.read_bytes()
    asked = {(line["row"], line["change"], line["evidence"]) for line in lines_of(tmp_path / "asked.csv")}
    assert asked == {("121", "row_dropped", "Every cell is the same as in row 7")}


@pytest.mark.parametrize(
    ("usual", "odd", "made"),
    [
        ("10.0.{}.200", "10.0.1{}0.25", None),
        ("2.{}.1", "1.{}.12", None),
        ("{}-90", "1{}.50", None),
        ("0.{}", "0.{}%", None),
        ("212-555-01{}", "(212) 555-000{}", "212-555-000{}"),
        ("212-555-01{}", "212 555000{}", "212-555-000{}"),
        ("{}", "1{}%", "1{}"),
    ],
)
def test_punctuation_is_changed_only_where_the_value_stays_the_same(usual, odd, made):
    rows = [[usual.format(n)] for n in range(10, 99)] + [[odd.format(n)] for n in range(1, 10)]
    cleaned = clean_with_agent(Grid(["value"], rows), load_agent("detective"))
    assert cleaned.rows[-9:] == [[(made or odd).format(n)] for n in range(1, 10)]


def test_the_owners_rule_on_case_costs_no_name_a_letter_or_a_capital():
    names = [["jörg weiß"], ["Ian MacLeod"], ["jo roe"]]
    cleaned = clean_with_agent(Grid(["n"], names), load_agent("rules"), [ColumnRule(name="n", case="name")])
    assert cleaned.rows == [["jörg weiß"], ["Ian MacLeod"], ["Jo Roe"]]


def test_the_owners_rules_repair_a_doubtful_word_like_the_rest_of_its_column():
    garbled = [[name.encode().decode("cp1252")] for name in ("ÖREBRO", "TROMSØ", "NIŠ")]
    rules = [ColumnRule(name="town", pattern="[A-ZÖØŠ]+")]
    cleaned = clean_with_agent(Grid(["town"], garbled), load_agent("rules"), rules)
    assert cleaned.rows == [["ÖREBRO"], ["TROMSØ"], ["NIŠ"]]


def test_the_owners_rules_give_reasons_and_only_suggest_dropping_a_row():
    rules = [ColumnRule(name="size", allowed=("small", "large"), if_invalid="drop_row")]
    cleaned = clean_with_agent(Grid(["size"], [["SMALL"], ["?!"], ["large"]]), load_agent("rules"), rules)
    assert cleaned.rows == [["small"], ["?!"], ["large"]]
    assert 'allowed = ["small","large"]' in cleaned.changes[0][6]
    assert [line[:2] for line in cleaned.suggestions] == [[2, "row_dropped"]]
    assert clean_by_recipe(Grid(["size"], [["larje"]]), cleaned.recipe).rows == [["large"]]


def test_any_agent_may_explain_an_action_and_is_only_heard_where_it_is_unsure():
    upper = {"op": "standardize", "method": "uppercase"}
    agent = scripted(
        upper | {"column": "a", "metadata": "mine"},
        upper | {"column": "b", "metadata": {"reason": "Codes", "evidence": "A guess", "confidence": 0.6}},
    )
    cleaned = clean_with_agent(Grid(["a", "b"], [["x", "y"]]), agent)
    assert cleaned.rows == [["X", "y"]]
    assert "gave no reason" in cleaned.changes[0][5]
    assert cleaned.suggestions == [[1, "changed", "b", "y", "Y", "Codes", "A guess", 0.6]]


@pytest.mark.parametrize("rows", [3, 120])
def test_a_recipe_repairs_values_that_it_never_saw_even_in_a_short_file(rows):
    june, truth = month(6, rows)
    assert clean_by_recipe(june, clean_with_agent(month(5)[0], Detective).recipe).rows == truth


def test_on_its_own_file_a_recipe_gives_what_the_agent_gave(may):
    clean(may, "--out", may.with_name("a.csv"))
    clean(may, "--out", may.with_name("b.csv"), "--recipe", may.with_name("a.recipe.json"), "--strict")
    for suffix in (".csv", ".changes.csv"):
        assert may.with_name(f"a{suffix}").read_bytes() == may.with_name(f"b{suffix}").read_bytes()


def test_a_rejected_group_stays_rejected_in_the_next_file():
    recipe = with_step(clean_with_agent(month(5)[0], Detective).recipe, "fee", changes="reject")
    assert {line[2] for line in clean_by_recipe(month(6)[0], recipe).changes} == {"town", "joined"}


def test_a_rejected_cell_is_one_row_in_its_file_and_that_value_in_others():
    may = month(5)[0]
    may.rows[2][6] = may.rows[10][6] = "$500"
    first = clean_with_agent(may, Detective)
    decision = Decision(verdict="reject", file=first.file, row=3, column="fee", before="$500", after="500")
    recipe = with_step(first.recipe, "fee", decisions=(decision,))
    assert [clean_by_recipe(may, recipe).rows[row][6] for row in (2, 10)] == ["$500", "500"]
    june = month(6)[0]
    june.rows[2][6], june.rows[10][6] = "$501", "$500"
    assert [clean_by_recipe(june, recipe).rows[row][6] for row in (2, 10)] == ["501", "$500"]


@pytest.mark.parametrize("recipe", ["detective", "script"])
@pytest.mark.parametrize("file", ["may", "june"])
def test_a_released_recipe_gives_the_released_output(tmp_path, recipe, file):
    out = tmp_path / "out.csv"
    clean(RELEASED / f"{file}.csv", "--recipe", RELEASED / f"{recipe}.recipe.json", "--out", out)
    assert out.read_bytes() == (RELEASED / f"{recipe}-{file}.csv").read_bytes()
    changes = [row[:5] for row in read_file(tmp_path / "out.changes.csv").rows]
    assert changes == read_file(RELEASED / f"{recipe}-{file}.changes.csv").rows


def test_a_dry_run_writes_only_the_review_which_the_real_run_replaces(may):
    clean(may, "--dry-run")
    clean(may, "--dry-run", "--out", may.with_name("out.csv"))
    assert {path.name for path in may.parent.iterdir()} == {"may.csv", "may.review.html", "out.review.html"}
    assert clean(may, "--out", may.with_name("out.csv")).exit_code == 0


def test_a_page_that_is_no_review_is_not_replaced(may):
    may.with_name("may.review.html").write_text("<p>mine")
    with pytest.raises(ArenaError, match="--force"):
        clean(may, "--dry-run")


def test_a_real_run_needs_a_place_to_write(may):
    assert clean(may).exit_code == 2


@pytest.mark.parametrize(
    "fault",
    [
        {"columns": [{"name": "id"}, {"name": "gone"}]},
        {"steps": [{"do": {"op": "drop_rows", "rows": [0]}}]},
        {"steps": [{"do": {"op": "rule", "name": "speling", "column": "town"}}]},
        {"steps": [{"do": {"op": "rule", "name": "spelling"}}]},
        {"steps": [{"do": {"op": "rule", "name": "spelling", "column": "gone"}}]},
    ],
)
def test_strict_fails_and_writes_nothing_where_a_plain_run_goes_on(may, fault):
    recipe = may.with_name("recipe.json")
    recipe.write_text(
        json.dumps({"format": 2, "made_on": "", "columns": [{"name": "town"}], "steps": []} | fault)
    )
    with pytest.raises(ArenaError, match="--strict"):
        clean(may, "--recipe", recipe, "--out", may.with_name("out.csv"), "--strict")
    assert set(may.parent.iterdir()) == {may, recipe}
    assert clean(may, "--recipe", recipe, "--out", may.with_name("out.csv")).exit_code == 0
    assert read_recipe(recipe).format == 2


@pytest.mark.parametrize(("seconds_a_look", "is_shown"), [(0, False), (0.3, True)])
def test_only_long_work_shows_progress(may, monkeypatch, seconds_a_look, is_shown):
    monkeypatch.setattr("arena.cli.clean.monotonic", itertools.count(0, seconds_a_look).__next__)
    result = clean(may, "--dry-run")
    assert ("] spelling, " in result.stderr, "[" in result.stdout) == (is_shown, False)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (
            [f"2023-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(60)],
            {f"23-0{n}-1{n}": f"2023-0{n}-1{n}" for n in range(2, 9)},
        ),
        (
            [f"{1945 + n % 22}-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(60)],
            {f"2{n}/0{n}/5{n}": f"195{n}-0{n}-2{n}" for n in range(2, 9)},
        ),
        (
            [f"2023-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(60)],
            {f"2{n}.03.2023": f"2023-03-2{n}" for n in range(6)}
            | {"03/25/2023": "2023-03-25", "11/04/2023": "2023-11-04"},
        ),
    ],
    ids=["year first", "century", "two conventions"],
)
def test_a_date_is_read_by_its_column(usual, odd):
    cleaned = clean_with_agent(Grid(["day"], [[cell] for cell in [*usual, *odd]]), Detective)
    assert [cell for [cell] in cleaned.rows] == [*usual, *odd.values()]


@pytest.mark.slow
def test_the_detective_meets_its_targets_on_real_tables():
    if not (REAL / "open-government").is_dir():
        pytest.skip("the open-government tables are not beside this checkout")
    measures = [measure(folder) for folder in (REAL / "open-government").iterdir()]
    drops = [each.whole.error_drop for each in measures]
    assert (sum(drops) / len(drops) >= 0.3, min(drops) >= 0) == (True, True)
    assert 50 * sum(each.whole.broken for each in measures) < sum(len(each.whole.mended) for each in measures)
    assert sum(each.twin_changes for each in measures) < 50
    assert sum(each.carried for each in measures) >= 0.8 * sum(each.by_agent for each in measures)
    assert measure(REAL / "hospital").whole.f1 >= 0.85


def test_what_an_agent_does_by_sql_is_kept():
    agent = scripted({"op": "sql", "query": 'UPDATE "table" SET b = a || b'})
    assert clean_with_agent(Grid(["a", "b"], [["x", "y"]]), agent).rows == [["x", "xy"]]
