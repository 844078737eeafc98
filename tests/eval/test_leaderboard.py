import json
import re
from xml.etree import ElementTree

import pytest

from arena import ArenaError
from arena.eval import evaluate, merge
from tests.providers import serving

TASKS = ["customer_contacts", "fix_types"]


def test_merged_folders_rank_as_one_run_would(tmp_path):
    evaluate(["blind"], TASKS, 2, out=tmp_path / "ada", jobs=2)
    evaluate(["idle"], TASKS, 2, out=tmp_path / "bo", repeats=2)
    merged, together = merge([tmp_path / "ada", tmp_path / "bo"]), evaluate(["blind", "idle"], TASKS, 2)
    assert (merged.standings, merged.differences) == (together.standings, together.differences)
    assert merged.drops_digest == together.drops_digest


def test_page_plots_each_agent_at_its_cost_and_keeps_names_as_text(run, tmp_path, monkeypatch):
    name = r"<script>&_\end{table}"
    with serving(monkeypatch):
        evaluate({name: "hybrid"}, TASKS, 1, out="ada", prices={"tiny": (1, 0)})
        evaluate({name: "llm"}, TASKS, 1, out="bo", prices={"tiny": (100, 0)})
    evaluate(["blind"], TASKS, 1, out="cy")
    standings = json.loads(run("leaderboard ada bo cy --json").stdout)["standings"]
    assert [row["name"] for row in standings] == [f"{name} (ada)", "blind", f"{name} (bo)"]
    page = (tmp_path / "leaderboard.html").read_text("utf-8")
    assert "<script" not in page
    chart = ElementTree.fromstring(re.search(r'<svg class="chart".*?</svg>', page)[0])
    ticks = {text.text: text.get("x") for text in chart.findall("text")}
    # One call of 1,000 tokens an episode, at 1 and at 100 a million.
    places = [ticks["0.001"], ticks["none known"], ticks["0.1"]]
    assert [circle.get("cx") for circle in chart.iter("circle")] == places
    table = (tmp_path / "leaderboard.table.tex").read_text("utf-8")
    assert r"\textless{}script\textgreater{}\&\_\textbackslash{}end\{table\} (ada) & 1.000" in table


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({"seeds": 1}, "lacks 1 of the other's 2 drops, such as fix_types@1, seed 1"),
        ({"seeds": 3}, "played fix_types@1, seed 2, and the other did not"),
        ({"key": "sixteen or more letters"}, "with secret seeds .*, and the other with public seeds"),
        ({"suite": None, "tasks": ["fix_types"], "seeds": 2}, "no suite, and the other with the suite s@1"),
        ({"seconds": 20}, "with 20 seconds a drop, and the other with 10 seconds"),
        ({"rows": 9}, "another fingerprint"),
    ],
)
def test_run_that_is_not_comparable_is_refused_with_the_reason(tmp_path, terms, reason):
    def play(out, seconds=10, rows=8, **terms):
        tasks = f'[{{ task = "fix_types@1", rows = {rows} }}]'
        (tmp_path / "s.toml").write_text(f'name = "s@1"\nseeds = 3\nseconds = {seconds}\ntasks = {tasks}')
        evaluate(["idle"], **{"suite": tmp_path / "s.toml", "seeds": 2} | terms, out=tmp_path / out)

    play("ada")
    play("bo", **terms)
    with pytest.raises(ArenaError, match=f"idle in .*bo cannot be compared with idle in .*ada: .*{reason}"):
        merge([tmp_path / "ada", tmp_path / "bo"])


def test_folder_with_no_results_is_named(tmp_path):
    with pytest.raises(ArenaError, match=r"results\.jsonl: No such file"):
        merge([tmp_path])
