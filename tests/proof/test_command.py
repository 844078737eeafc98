"""`arena task check`, on sound and unsound task files."""

import json
import subprocess
import sys

import pytest

from arena.drops.deal import deal_with_rules
from arena.drops.importing import save_task, task_from_pair
from arena.drops.tasks.loader import load_task
from arena.drops.tasks.spec import Pair, Sheet
from arena.proof import check_task
from arena.proof.check_drop import prove_drop

MEMBERS = """
id = "members"
rows = 40
max_steps = 5

[[tables]]
name = "members"
faults = [
    { kind = "junk", column = "age", share = 0.1, values = ["old"] },
    { kind = "number_format", column = "age", share = 0.2, styles = ["words"] },
    { kind = "disguised_null", column = "land", share = 0.1, values = ["N/A"] },
    { kind = "contradiction", column = "fee", share = 0.1 },
]
columns = [
    { name = "age", type = "integer", max = 200, if_invalid="null", generate={ kind = "serial", start = 1 } },
    { name = "land", generate = { kind = "choice", values = ["NA", "DE"] } },
    { name = "tier", generate = { kind = "choice", values = [1, 2] } },
    { name = "fee", type = "integer", formula = "tier * 10", in_words = ["formula"] },
]
"""


def write(folder, old="", new=""):
    assert old in MEMBERS
    (path := folder / "members.toml").write_text(MEMBERS.replace(old, new), "utf-8")
    return path


def check(folder, *flags):
    command = [sys.executable, "-m", "arena", "task", "check", "members", "--seeds", "2", "--tasks", folder]
    return subprocess.run([*command, *flags], capture_output=True, text=True, check=False)


def test_sound_task_passes(tmp_path):
    done = check(write(tmp_path).parent, "--json")
    proof = json.loads(done.stdout)
    assert (done.returncode, proof["passed"], proof["errors_dealt"], proof["most_steps"]) == (0, True, 40, 3)


def test_unsolvable_task_exits_with_one_and_says_where(tmp_path):
    done = check(write(tmp_path, '"old"', '"thirty"').parent)
    assert done.returncode == 1
    assert done.stderr.startswith("seed 0, table members, column age, row ")
    assert 'fault invalid: "thirty" should be null, but the evidence gives 30.' in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('["N/A"]', '["NA"]', 'The truth is "NA", but the brief\'s rules make it null'),
        ("max = 200", "max = 50", "The truth fails the check members.age:range"),
        ("max_steps = 5", "max_steps = 1", "take more than `max_steps`"),
        ('in_words = ["formula"]', 'in_words = ["formula"], generate = { kind = "serial" }', "rules make it"),
    ],
)
def test_unsolvable_task_file_fails(tmp_path, old, new, complaint):
    failures, _ = prove_drop(deal_with_rules(load_task(write(tmp_path, old, new)), 0))
    assert any(complaint in failure.message for failure in failures)


def test_drop_that_another_process_deals_otherwise_fails(tmp_path, monkeypatch):
    write(tmp_path)
    monkeypatch.setattr(
        check_task, "deal_with_rules", lambda task, seed, rows: deal_with_rules(task, 0, rows)
    )
    proof = check_task.prove_task("members", 2, [tmp_path])
    assert list(map(str, proof.failures)) == ["seed 1: Another process deals another drop."]


def test_imported_pair_is_exempt_from_the_solvability_proof(tmp_path):
    pair = Pair(Sheet(["a"], [["x"], ["y"]]), Sheet(["a"], [["x"], ["z"]]))
    save_task(task_from_pair("real", pair), tmp_path)
    proof = check_task.prove_task("real", 1, [tmp_path])
    assert (proof.passed, proof.solvability_checked) == (True, False)
