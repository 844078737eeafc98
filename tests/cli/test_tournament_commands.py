import csv
import io
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arena import ArenaError, Client, load_agent
from arena.cli import app
from arena.cli.tournament.inputs import read_duration, read_tournament
from arena.tournament.spreadsheets import as_csv
from tests.servers import arena
from tests.wire import Hosted

EXAMPLE = Path(__file__).parents[2] / "examples" / "tournament.toml"


@pytest.fixture
def run(server):
    def run(*arguments):
        env = {"ARENA_URL": server.url, "ARENA_DATA_DIR": str(server.data_dir), "COLUMNS": "200"}
        result = CliRunner().invoke(
            app, ["tournament", *map(str, arguments)], env=env, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout.strip()

    return run


def test_host_runs_the_example_from_its_file_to_its_audit(run, server, tmp_path):
    created = json.loads(run("create", EXAMPLE, "--json"))
    cup, roster, tokens = created["id"], tmp_path / "class.csv", tmp_path / "tokens.csv"
    roster.write_text("Email;Team\nada@example.org;Ada\nbo@example.org;=Bo\n")
    run("roster", cup, roster, "--out", tokens)
    ada, bo = csv.DictReader(io.StringIO(tokens.read_text()))
    assert (ada["Email"], bo["Team"], tokens.stat().st_mode & 0o777) == ("ada@example.org", "'=Bo", 0o600)
    run("join", cup, "Cy", "--code", created["join_code"])
    assert "2100-01-01 08:00:00 UTC" in run("schedule", cup, "2100-01-01 09:00+01:00")
    assert "Round 1 of 3 is open" in run("start", cup)
    with Client(server.url) as client:
        client.play(load_agent("rules"), tournament=cup, token=ada["token"])
    for command in (
        ["pause"],
        ["extend", "1h30m"],
        ["resume"],
        ["disqualify", "cy"],
        ["replace-token", "=Bo"],
    ):
        run(command[0], cup, *command[1:])
    for number in (1, 2, 3):
        run("close-round", cup, number)
    assert "Provisional" in run("standings", cup, "--true") and "waits for its reveal" in run("list")
    assert "Preview" in run("void", cup, 1, 2, "--reason", "Unfair")
    run("correct", cup, 1, 1, "--cell", '[0, "name", "Ann Other"]', "--reason", "Renamed", "--apply")
    run("reveal", cup)
    assert [each["kind"] for each in json.loads(run("show", cup, "--json"))["amendments"]] == [
        "correct_truth"
    ]
    assert "1 to 0" in run("head-to-head", cup) and "+5400.0 s" in run("history", cup)
    run("standings", cup, "--out", tmp_path / "standings.csv")
    assert [row["name"] for row in csv.DictReader((tmp_path / "standings.csv").open())] == ["Ada", "'=Bo"]
    export = tmp_path / "cup.json"
    run("export", cup, "--out", export)
    passed = arena("audit", export, "--commitment", created["commitment"])
    assert (passed.returncode, "Re-executed every action" in passed.stdout) == (0, True)
    export.write_text(export.read_text().replace('"rank":2', '"rank":1'))
    failed = CliRunner().invoke(app, ["audit", str(export)])
    assert (failed.exit_code, "standings[1].rank is 1" in failed.stdout) == (1, True)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("Ada\nBo\n", "--header-row 0"),
        ("name,team\nAda,Red\n", "--column"),
        ("name,email\nAda,a@example.org\n,b@example.org\n", "Entrant 2 has no 'name'"),
        ("name\nAda\nADA\n", "twice"),
    ],
)
def test_doubtful_roster_invites_nobody_and_leaves_no_file(run, server, tmp_path, text, hint):
    hosted = Hosted(server)
    (tmp_path / "class.csv").write_text(text)
    with pytest.raises(ArenaError, match=hint):
        run("roster", hosted.id, tmp_path / "class.csv", "--out", tmp_path / "tokens.csv")
    assert not hosted.rows() and not (tmp_path / "tokens.csv").exists()


def test_wrong_host_token_is_told_how_to_pass_one(run):
    with pytest.raises(ArenaError, match="ARENA_HOST_TOKEN"):
        run("create", EXAMPLE, "--host-token", "wrong")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("starts_at = 2100-01-01T09:00:00", "with its zone"),
        ("starts_at = 2100-01-01", "with its zone"),
        ('starts_at = "tomorrow"', "with its zone"),
        ("max_step = 3", "max_step"),
        ('[[rounds]]\ntask = "a"\nduration = 90', "with its unit"),
        ('[[rounds]]\ntask = "a"\nduration = "1h"\nduration_s = 5', "not both"),
    ],
)
def test_mistake_in_a_tournament_file_is_named(tmp_path, line, hint):
    (tmp_path / "cup.toml").write_text(f'name = "Cup"\n{line}\n[[rounds]]\ntask = "a"\n')
    with pytest.raises(ArenaError, match=rf"cup\.toml: .*{hint}"):
        read_tournament(tmp_path / "cup.toml")


@pytest.mark.parametrize(
    ("text", "seconds"), [("45s", 45), ("1h30m", 5400), ("2 Days", 172_800), ("1.5 h", 5400)]
)
def test_duration_is_read_in_its_units(text, seconds):
    assert read_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "5", "-5m", "1,5h", "1 month", "5ms", "1:30"])
def test_duration_that_could_be_misread_is_refused(text):
    with pytest.raises(ArenaError, match="with its unit"):
        read_duration(text)


def test_cell_that_a_spreadsheet_would_run_stays_text_and_a_number_stays_a_number():
    assert as_csv([["\tx", "\rx", "-1", -1, "a;=b"]]) == b'"\'\tx","\'\rx","\'-1",-1,"a;=b"\r\n'
