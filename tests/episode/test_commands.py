"""The text syntax."""

import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.episode.dialects.command_syntax import reference
from arena.episode.dialects.parse import read_operation
from arena.episode.dialects.text_commands import parse
from arena.wire.errors import BadAction
from arena.wire.operations import OPERATIONS
from tests.episode.playing import play_of
from tests.episode.test_properties import ACTION, seeded

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        ("  SUBMIT ", {}),
        ("standardize name TRIM", {"column": "name", "method": "trim"}),
        ('standardize method=name "first name"', {"column": "first name", "method": "name"}),
        ("describe 2024 table=t", {"column": "2024", "table": "t"}),
        ("fill_missing mode median", {"column": "mode", "strategy": "median"}),
        ('fill_missing a "median"', {"column": "a", "value": "median"}),
        ("fill_missing a 30", {"column": "a", "value": 30}),
        ("fill_missing a '30'", {"column": "a", "value": "30"}),
        ("fill_missing a 02139", {"column": "a", "value": "02139"}),
        ("fill_missing a O'Neill", {"column": "a", "value": "O'Neill"}),
        ("fill_missing a 'it''s \"x\" = y'", {"column": "a", "value": 'it\'s "x" = y'}),
        (r'replace_pattern a [^\d]+ "\0 "', {"column": "a", "pattern": r"[^\d]+", "replacement": r"\0 "}),
        ("limit_range a -1.5 120 clamp", {"column": "a", "min": -1.5, "max": 120, "action": "clamp"}),
        ("limit_range a max=2026-01-01", {"column": "a", "max": "2026-01-01"}),
        ("remove_duplicates last", {"keep": "last"}),
        ('remove_duplicates a, "b, c",1 none', {"columns": ["a", "b, c", "1"], "keep": "none"}),
        ("drop_rows 3,4", {"rows": [3, 4]}),
        ("parse_date a true", {"column": "a", "day_first": True}),
        ('map_values a {"x y": null} table=t', {"column": "a", "mapping": {"x y": None}, "table": "t"}),
        ('set_cells [[0, "a", 1]]', {"cells": [[0, "a", 1]]}),
    ],
)
def test_command_is_read_as_its_operation(command, fields):
    written = json.loads(msgspec.json.encode(parse(command)))
    assert json.dumps(written, sort_keys=True) == json.dumps(
        {"op": command.split()[0].lower(), **fields}, sort_keys=True
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "Send `help`"),
        ("standardise a trim", "Did you mean 'standardize'"),
        ("trim a", "Did you mean: standardize COLUMN "),
        ("standardize a titlecase", "Did you mean 'title_case'"),
        ("standardize b trim", "no column 'b'"),
        ("standardize a", "needs its method"),
        ("describe colum=a", "Did you mean 'column'"),
        ("describe a column=a", "given twice"),
        ("describe first name", "Quote a value that holds a space"),
        ('describe "a', "never closed"),
        ('describe "a"b', "Expected a space"),
        ("drop_rows 1,", "value is missing"),
        ("drop_rows x", "Expected `int`"),
        ("map_values a {x}", "not JSON"),
        ("drop_rows " + "[" * 100_000, "not JSON"),
        ("fill_missing a 1e999", "finite"),
        ('map_values a {"x": NaN}', "finite"),
        (r'map_values a {"x": "\ud800"}', "plain JSON"),
        ("help veiw", "Did you mean 'view'"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_command_says_how_to_mend_it_and_costs_a_step(command, message):
    play = play_of("commands", {"a": ["x"]})
    assert play.command(command).reward == -0.01
    assert message in play.seen["last_result"]
    assert (play.seen["step_count"], play.cells("a")) == (1, ["x"])


def written(key, value):
    if isinstance(value, str):
        return f"""{key}='{value.replace("'", "''")}'"""
    return f"{key}={json.dumps(value)}"


@settings(seeded, max_examples=150)
@given(ACTION.filter(lambda action: 10**400 not in action.values()))
@pytest.mark.slow
def test_every_operation_can_be_written_as_a_command(action):
    command = " ".join([action["op"], *(written(*field) for field in action.items() if field[0] != "op")])
    assert parse(command) == read_operation(json.loads(json.dumps(action)))


@settings(seeded, max_examples=200)
@given(st.sampled_from(list(OPERATIONS)), st.text("a1 ,='\"[]{}\\\n", max_size=12))
def test_any_text_is_read_or_refused(name, rest):
    try:
        assert type(parse(f"{name} {rest}")) is OPERATIONS[name]
    except BadAction as refusal:
        assert "\n" not in refusal.message


def test_help_lists_every_operation_and_explains_one():
    play = play_of("commands", {"a": ["x"]})
    assert play.command("help").reward == 0
    assert [line.split()[0].rstrip(":") for line in play.seen["last_result"].splitlines()[1:]] == [
        *OPERATIONS
    ]
    play.command("help parse_date")
    assert "parse_date COLUMN [DAY_FIRST] [LATEST]" in play.seen["last_result"]
    assert "bounds two-digit years" in play.seen["last_result"]


def test_manual_has_every_operation():
    assert reference() in (DOCS / "interfaces" / "commands.md").read_text(), reference()
    assert all(f"| `{name}` |" in (DOCS / "operations.md").read_text() for name in OPERATIONS)
