import json
import runpy
import sys
from pathlib import Path

from arena import Local, load_agent

SOLVER = Path(__file__).parents[2] / "examples/solve.py"
DEAL = "folder deal --task customer_contacts --seeds 2 --out drops"
KEY = "sixteen-or-more-letters"


def test_folder_edited_by_hand_gets_the_grade_that_playing_gives(run, monkeypatch):
    first, second = run(DEAL).stdout.split()
    monkeypatch.setattr(sys, "argv", ["solve.py", second])
    runpy.run_path(str(SOLVER))
    (table,) = Path(second).glob("*.csv")
    copier = load_agent(f"cmd:cp {table} {{dir}}")
    played = Local().play(copier, "customer_contacts", seed=1).observation["grade"]["score"]
    assert played > 0
    assert json.loads(run("folder grade drops --json").stdout)["standings"][0]["scores"] == [0, played]
    assert f"Mean score {played:.3f}" in run(f"folder grade {second}").stdout
    assert "Mean score 0.000" in run(f"folder grade {first}").stdout


def test_spoilt_folder_is_named_and_the_others_are_graded(run):
    first, _ = run(DEAL).stdout.split()
    next(Path(first).glob("*.csv")).write_text("_row\n")
    graded = run("folder grade drops")
    assert "1-customer_contacts: " in graded.stderr and "lost the column" in graded.stderr
    assert "2-customer_contacts" in graded.stdout and "1 of 2 folders" in graded.exception.message


def test_secret_drops_are_graded_only_with_their_key(run):
    run(f"{DEAL} --key {KEY}")
    assert not any(KEY in path.read_text() for path in Path("drops").rglob("*.*"))
    assert "Give that key" in run(f"folder grade drops --key another-{KEY}").exception.message
    assert run(f"folder grade drops --key {KEY}").exit_code == 0


def test_dealing_never_replaces_work(run):
    run(DEAL)
    assert "in use" in run(DEAL).exception.message
