import hmac
import itertools
import json

import pytest
from scipy import stats

from arena import ArenaError, Local
from arena.drops.tasks.catalogue import Catalogue
from arena.eval import evaluate
from arena.eval.suites import load_suite

KEY = "0123456789abcdef-secret"
SUITE = """
name = "small@1"
seeds = 2
seconds = 50
tasks = [{ task = "customer_contacts@1", rows = 30 }, { task = "fix_types@1" }]
"""
DEDUPLICATE = {"op": "remove_duplicates"}
SUBMIT = {"op": "submit"}


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "small.toml").write_text(SUITE)
    return tmp_path / "small.toml"


def fingerprints(folder):
    lines = (folder / "results.jsonl").read_text().splitlines()
    return [json.loads(line)["result"]["fingerprint"] for line in lines]


def dealt(task, seed, rows=None):
    return Local().reset(task, seed=seed, rows=rows).observation["fingerprint"]


def test_suite_fixes_the_tasks_sizes_and_seeds(suite, tmp_path):
    evaluate(["idle"], suite=suite, out=tmp_path / "run")
    wanted = [("customer_contacts", 0, 30), ("customer_contacts", 1, 30), ("fix_types", 0), ("fix_types", 1)]
    assert fingerprints(tmp_path / "run") == list(itertools.starmap(dealt, wanted))
    report = (tmp_path / "run/report.html").read_text("utf-8")
    assert "4 drops of the suite small@1" in report and "only part" not in report


def test_expert_suite_is_frozen():
    suite = load_suite("expert@1")
    names = [f"expert_{name}@1" for name in ("people", "ledger", "sensors", "mixed")]
    assert ([each.task for each in suite.tasks], suite.seeds, suite.seconds) == (names, 20, 1800)
    assert [Catalogue().get(name).max_steps for name in names] == [200] * 4


def test_first_seeds_of_a_suite_do_not_pass_for_the_suite(run, suite):
    assert (
        "only part of small@1: 1 of its 2 seeds"
        in run("eval --agent idle --suite small.toml --seeds 1").stderr
    )


def test_key_gives_seeds_that_neither_the_agent_nor_the_folder_holds(tmp_path):
    seed = hmac.digest(KEY.encode(), b"customer_contacts@1 0", "sha256").hex()[:32]
    seen = []
    agents = {"spy": lambda observation: seen.append(json.dumps(observation)) or SUBMIT}
    evaluate(agents, ["customer_contacts"], 1, key=KEY, out=tmp_path)
    assert fingerprints(tmp_path) == [dealt("customer_contacts", seed)]
    everything = "".join(seen + [path.read_text("utf-8") for path in tmp_path.rglob("*.*")])
    assert KEY not in everything and seed not in everything
    with pytest.raises(ArenaError, match=r"made with secret seeds .* not public seeds"):
        evaluate(agents, ["customer_contacts"], 1, out=tmp_path)


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"tasks": ["fix_types"]}, "not both"),
        ({"seeds": 3}, "only 2 seeds"),
        ({"key": "short"}, "at least 16"),
        ({"repeats": 0}, "one repeat"),
        ({"suite": "exprt@1"}, "no suite 'exprt@1'"),
        ({"suite": None}, "a suite, or at least one task"),
    ],
)
def test_request_that_departs_from_the_suite_is_refused(suite, terms, cause):
    with pytest.raises(ArenaError, match=cause):
        evaluate(["idle"], **{"suite": suite} | terms)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("fix_types@1", "fix_types", r"tasks\[1\].task"),
        ("fix_types@1", "customer_contacts@1", "twice"),
        ('name = "small@1"', "", "needs a name"),
        ("seeds", "sedes", "sedes"),
    ],
)
def test_bad_suite_file_is_refused_with_its_cause(suite, old, new, cause):
    suite.write_text(SUITE.replace(old, new))
    with pytest.raises(ArenaError, match=cause):
        evaluate(["idle"], suite=suite)


def test_step_chosen_after_the_suites_time_is_not_taken(suite, monkeypatch):
    now = [0]
    monkeypatch.setattr("arena.eval.trials.monotonic", lambda: now[0])

    def slow(observation):
        now[0] += 51
        return DEDUPLICATE

    episode = evaluate({"slow": slow}, suite=suite, seeds=1).episodes[0]
    assert (episode.score, episode.seconds) == (0, 51) and "over 50 seconds" in episode.warning


def test_program_is_told_the_suites_time_and_its_tokens_are_priced(suite, tmp_path, python):
    (tmp_path / "solve.py").write_text(
        "import json, os, sys\nos.chdir(sys.argv[1])\nseconds = json.load(open('brief.json'))['seconds']\n"
        "json.dump({'input_tokens': int(seconds), 'output_tokens': 7}, open('usage.json', 'w'))\n"
    )
    agents = {"mine": f"{python} {tmp_path / 'solve.py'} {{dir}}"}
    episode = evaluate(agents, suite=suite, seeds=1, prices={"mine": (1e6, 2e6)}).episodes[0]
    assert (episode.input_tokens, episode.cost) == (50, 50 + 14)


def test_repeats_of_a_drop_count_as_one_drop():
    plays = itertools.count()

    def on_and_off(observation):
        return DEDUPLICATE if "brief" in observation and next(plays) % 2 else SUBMIT

    evaluation = evaluate({"mine": on_and_off, "idle": "idle"}, ["sales_transactions"], 4, repeats=2)
    scores = [row.score for row in evaluation.episodes if row.agent == "mine"]
    assert scores[::2] == [0] * 4 and min(scores[1::2]) > 0
    means = [score / 2 for score in scores[1::2]]
    expected = tuple(stats.ttest_1samp(means, 0).confidence_interval())
    mine = evaluation.standings[0]
    assert (mine.played, mine.scores, evaluation.differences[0].wins) == (4, pytest.approx(means), 4)
    assert mine.interval == pytest.approx(expected)
    assert evaluation.differences[0].interval == pytest.approx(expected)


def test_program_that_fails_scores_a_named_0_and_the_rest_is_played(run, tmp_path, python):
    (tmp_path / "solve.py").write_text("import os\nos.mkdir('only-once')\n")
    flags = "--task fix_types --seeds 2 --jobs 1 --json"
    finished = run(f'eval --agent "{python} solve.py" {flags}')
    first, second = json.loads(finished.stdout)["episodes"]
    assert (finished.exit_code, first["warning"], second["score"]) == (0, None, 0)
    assert all(
        words in finished.stderr for words in ("1 of 2 episodes failed", "status 1", "FileExistsError")
    )
    assert "failed on every drop" in run(f'eval --agent "{python} solve.py" {flags}').exception.message
