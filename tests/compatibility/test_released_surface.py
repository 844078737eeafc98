"""What a release offered is still offered. Each release's record is a fixture that is never edited."""

import json

import pytest

from tests.compatibility import surface

RELEASES = {
    path.parent.name: json.loads(path.read_text())
    for path in sorted(surface.ROOT.glob("tests/fixtures/*/surface.json"))
}
each_release = pytest.mark.parametrize("released", RELEASES.values(), ids=RELEASES)


def broken_calls(released, current):
    """The parameters for which a call that worked with `released` would now fail or mean something else."""
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(current)}
    broken = []
    for place, (name, kind, default) in enumerate(released):
        if name not in by_name:
            broken.append(name)
            continue
        place_now, kind_now, default_now = by_name.pop(name)
        moved = kind.startswith("POSITIONAL") and (place, kind) != (place_now, kind_now)
        if moved or default not in ("required", default_now):
            broken.append(name)
    for name, (_, kind, default) in by_name.items():
        if default == "required" and not kind.startswith("VAR_"):
            broken.append(name)
    return broken


def test_a_lost_moved_or_newly_required_parameter_counts_as_a_break():
    released = surface.parameters_of(lambda a, b=1, *, c=2: None)
    assert broken_calls(released, surface.parameters_of(lambda a=0, b=1, d=3, *, c=2: None)) == []
    assert broken_calls(released, surface.parameters_of(lambda a, d=3, b=1, *, c=2: None)) == ["b"]
    assert broken_calls(released, surface.parameters_of(lambda a, b=5, *, e: None)) == ["b", "c", "e"]


def test_the_first_release_is_on_record():
    assert "format-1" in RELEASES


@each_release
def test_python_names_take_the_arguments_that_they_took(released):
    current = surface.python_names()
    assert set(released["python"]) <= set(current)
    for name, parameters in released["python"].items():
        if parameters is not None:
            assert broken_calls(parameters, current[name]) == [], name


@each_release
def test_commands_take_the_arguments_and_flags_that_they_took(released):
    current = surface.commands()
    for name, then in released["commands"].items():
        now = current[name]
        assert now["arguments"][: len(then["arguments"])] == then["arguments"], name
        assert set(then["flags"]) <= set(now["flags"]), name
        assert set(now["required"]) <= set(then["required"]), name


@each_release
def test_routes_are_still_served(released):
    assert set(released["routes"]) <= set(surface.routes())


@each_release
def test_tasks_deal_the_bytes_that_they_dealt(released):
    assert {task: surface.dealt(task) for task in released["tasks"]} == released["tasks"]
