import json
import math
import platform
import re
import runpy
import sys
import threading
from html.parser import HTMLParser
from pathlib import Path

import pytest
from scipy import stats
from typer.testing import CliRunner

from arena import ArenaError, Local, load_agent
from arena.cli import app
from arena.drops.importing import save_task, task_from_dirty
from arena.drops.tasks.catalogue import BUILT_IN
from arena.drops.tasks.spec import Sheet
from arena.eval import evaluate
from tests.providers import KEY, fails, says, serving

TASK = ["customer_contacts"]
INFERENCE = Path(__file__).parents[2] / "inference.py"


@pytest.fixture
def provider(monkeypatch):
    with serving(monkeypatch) as running:
        yield running


@pytest.fixture
def inference(provider, monkeypatch, capsys):
    def run(*flags):
        monkeypatch.setattr(sys, "argv", ["inference.py", *map(str, flags)])
        try:
            runpy.run_path(str(INFERENCE), run_name="__main__")
            failure = None
        except SystemExit as stop:
            failure = stop.code
        printed = capsys.readouterr()
        return printed.out.splitlines(), printed.err, failure

    return run


def test_drop_lost_to_an_outage_counts_for_nobody_and_is_played_on_resuming(provider, tmp_path):
    provider.script(says("submit"), fails(503), says("submit"))
    first = evaluate(["rules", "llm"], TASK, 3, out=tmp_path)
    assert not first.final
    assert [(row.name, row.played) for row in first.standings] == [("rules", 2), ("llm", 2)]
    frame = first.to_dataframe().set_index(["agent", "seed"])
    assert math.isnan(frame.score["llm", 1]) and "outage" in frame.error["llm", 1]
    assert frame.ranked["rules"].tolist() == [True, False, True]
    second = evaluate(["rules", "llm"], TASK, 3, out=tmp_path)
    assert second.final and len(provider.requests) == 4
    assert second == evaluate(["rules", "llm"], TASK, 3)


def test_wrong_key_is_tried_once_and_takes_no_drop_from_the_others(provider):
    provider.script(fails(401))
    flags = ["--agent", "llm", "--agent", "idle", "--task", *TASK, "--seeds", "3", "--jobs", "1", "--json"]
    finished = CliRunner().invoke(app, ["eval", *flags])
    assert [(row["name"], row["played"]) for row in json.loads(finished.stdout)["standings"]] == [("idle", 3)]
    assert "llm has no score on 3 of 3 drops, and is not ranked" in finished.stderr
    assert "incomplete" in finished.exception.message and len(provider.requests) == 1


def test_play_reports_an_outage_and_no_score(provider):
    provider.script(fails(502))
    finished = CliRunner().invoke(app, ["play", "--agent", "llm"])
    assert finished.stdout == "" and "Provider outage" in finished.exception.message


@pytest.mark.parametrize(
    ("reason", "words"), [("length", "were cut off"), ("content_filter", "were filtered")]
)
def test_spoilt_reply_is_named_wherever_its_score_is_shown(provider, inference, tmp_path, reason, words):
    status, reply = says("")
    reply["choices"][0]["finish_reason"] = reason
    provider.script((status, reply))
    run, page = tmp_path / "run", tmp_path / "board.html"
    (tmp_path / "in.csv").write_text("a,b\n1,2\n")
    for command in (
        ["eval", "--agent", "llm", "--task", *TASK, "--seeds", 1, "--out", run],
        ["leaderboard", run, "--out", page],
        ["play", "--agent", "llm"],
        ["clean", tmp_path / "in.csv", "--out", tmp_path / "out.csv", "--agent", "llm"],
    ):
        assert words in CliRunner().invoke(app, list(map(str, command))).stderr, command[0]
    assert all(words in path.read_text("utf-8") for path in (run / "report.html", run / "table.tex", page))
    (episode,) = json.loads((run / "evaluation.json").read_text())["episodes"]
    assert episode["score"] == 0 and words in episode["warning"]
    assert words in inference()[1]


def test_results_record_the_model_its_real_mode_and_the_versions(provider, tmp_path):
    evaluation = evaluate({"small": "llm"}, TASK, 1, out=tmp_path, prices={"tiny": (1000, 0)})
    line = json.loads((tmp_path / "results.jsonl").read_text())
    assert {"agent": "llm", "model": "tiny", "mode": "auto"}.items() <= line["settings"].items()
    assert (line["result"]["mode"], line["result"]["usage"]["input_tokens"]) == ("text", 1000)
    assert line["versions"]["python"] == platform.python_version()
    assert evaluation.episodes[0].cost == 1
    assert "1 of 1 episodes fell back" in (tmp_path / "report.html").read_text("utf-8")


def test_released_folder_of_a_model_resumes_without_asking_again(provider, tmp_path):
    released = (Path(__file__).parents[1] / "fixtures/evaluation-1.0/model/results.jsonl").read_text()
    moved = re.sub(r"http://127.0.0.1:\d+/v1", provider.env["API_BASE_URL"], released)
    (tmp_path / "results.jsonl").write_text(moved)
    evaluation = evaluate(["llm:tiny"], ["fix_types"], 2, out=tmp_path)
    assert (evaluation.standings[0].played, len(provider.requests)) == (2, 1)


def test_models_are_asked_at_the_same_time(provider):
    together = threading.Barrier(3, timeout=30)
    provider.answer = lambda _: (together.wait(), says("submit"))[1]
    assert evaluate(["llm"], TASK, 3, jobs=3).final


def test_torn_last_line_loses_one_episode(provider, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.eval.trials.monotonic", lambda: 0)
    whole = evaluate(["llm"], TASK, 3, out=tmp_path)
    results = tmp_path / "results.jsonl"
    written = results.read_bytes()
    results.write_bytes(written[:-40])
    assert evaluate(["llm"], TASK, 3, out=tmp_path) == whole
    assert (len(provider.requests), results.read_bytes()) == (4, written)


def test_folder_made_with_other_settings_or_drops_is_refused_and_left_alone(provider, tmp_path, monkeypatch):
    source = (BUILT_IN / "customer_contacts.toml").read_text().replace('"customer_contacts"', '"mine"')
    (tmp_path / "mine.toml").write_text(source)
    terms = {"folders": [tmp_path], "out": tmp_path / "run"}
    evaluate(["llm"], ["mine"], 2, **terms)
    written = (tmp_path / "run" / "results.jsonl").read_bytes()
    with pytest.raises(ArenaError, match="seed 1, which this run leaves out"):
        evaluate(["llm"], ["mine"], 1, **terms)
    (tmp_path / "mine.toml").write_text(re.sub(r"(?m)^rows = \d+", "rows = 61", source))
    with pytest.raises(ArenaError, match="another fingerprint"):
        evaluate(["llm"], ["mine"], 2, **terms)
    monkeypatch.setenv("MODEL_NAME", "huge")
    with pytest.raises(ArenaError, match="model of llm was tiny and is now huge"):
        evaluate(["llm"], ["mine"], 2, **terms)
    with pytest.raises(ArenaError, match="no evaluation wrote"):
        evaluate(["idle"], TASK, 1, out=tmp_path)
    assert (tmp_path / "run" / "results.jsonl").read_bytes() == written


def test_paired_interval_is_students():
    evaluation = evaluate(["idle", "blind"], ["ranked_contacts"], 3)
    expected = stats.ttest_rel(*(row.scores for row in evaluation.standings)).confidence_interval()
    assert evaluation.differences[0].interval == pytest.approx((expected.low, expected.high))


def test_report_has_the_cost_keeps_text_as_text_and_no_file_has_a_key(provider, tmp_path):
    markup = "</pre><script>alert(1)</script>"
    provider.script(says(f"describe '{markup} {KEY}'"), says("submit"))
    evaluation = evaluate([f"llm:{markup}", "idle"], TASK, 1, out=tmp_path, prices={markup: (2, 50)})
    assert evaluation.spending[0].cost == pytest.approx(0.004 + 0.001)
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((tmp_path / "report.html").read_text("utf-8"))
    assert not tags & {"script", "link", "img"}
    assert {f"llm:{markup}", "0.0050", "duplicates", "Paired differences"} <= set(texts)
    assert len(list(tmp_path.glob("transcripts/*.json"))) == 2
    everything = "".join(path.read_text("utf-8") for path in tmp_path.rglob("*.*"))
    assert f"{markup} [key]" in everything and KEY not in everything and "episode_key" not in everything


def test_price_of_an_absent_model_is_refused_before_any_call(provider):
    with pytest.raises(ArenaError, match="Did you mean 'llm:tiny'"):
        evaluate(["llm:tiny"], TASK, 1, prices={"llm:tinny": (1, 1)})
    assert provider.requests == []


def test_inference_prints_the_conventions_lines(provider, inference, server, monkeypatch):
    monkeypatch.setenv("ENV_URL", server.url)
    provider.script(says("describe nope"), says(None, ("submit", {})))
    (start, refused, submitted, end), _, failure = inference()
    assert start == "[START] task=customer_contacts env=clean-arena model=tiny"
    assert re.fullmatch(r"\[STEP\] step=1 action=\{.*\} reward=0.00 done=false error=.*nope.*", refused)
    assert submitted == '[STEP] step=2 action={"op":"submit"} reward=0.00 done=true error=null'
    assert (end, failure) == ("[END] success=false steps=2 score=0.000 rewards=0.00,0.00", None)


def test_inference_ends_an_outage_with_no_score(provider, inference):
    provider.script(fails(503))
    lines, _, failure = inference("--all")
    assert lines[1:] == ["[END] success=false steps=0 score=nan rewards="]
    assert "Provider outage" in failure


def test_inference_without_a_key_says_so_and_runs_rules(provider, inference, monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("HF_TOKEN", raising=False)
    lines, notice, _ = inference("--seed", 3, "--out", tmp_path / "scores.json")
    grade = Local().play(load_agent("rules"), seed=3).observation["grade"]
    assert "No API key" in notice and provider.requests == []
    assert lines[0].endswith("model=rules") and f"score={grade['score']:.3f}" in lines[-1]
    assert json.loads((tmp_path / "scores.json").read_text())["episodes"][0]["outcome"]["grade"] == grade


def test_task_with_no_truth_is_one_drop_and_says_so_beside_every_score(tmp_path):
    save_task(task_from_dirty("mine", Sheet(["c"], [["GREEN "], *[["red"], ["green"]] * 20])), tmp_path)
    flags = ["--agent", "rules", "--task", "mine", "--tasks", str(tmp_path)]
    assert "checks alone" in CliRunner().invoke(app, ["play", *flags]).stdout
    finished = CliRunner().invoke(
        app, ["eval", *flags, "--out", str(tmp_path / "run")], env={"COLUMNS": "200"}
    )
    assert "standings (checks alone)" in finished.stdout and "1.000 (checks alone)" in finished.stdout
    assert "Score (checks alone)" in (tmp_path / "run" / "report.html").read_text("utf-8")
    (episode,) = json.loads((tmp_path / "run" / "evaluation.json").read_text())["episodes"]
    assert (episode["checks_only"], episode["f1"]) == (True, None)
