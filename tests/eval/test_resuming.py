import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from arena import ArenaError
from arena.eval import evaluate, merge

RELEASED = Path(__file__).parents[1] / "fixtures/evaluation-1.0"
FLAGS = "--task fix_types --seeds 1 --jobs 1 --out run"
ACT = "def agent(seen):\n    return {'op': 'submit'}\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        ("bot.py:agent", {"bot.py": f"import rates_a\n{ACT}", "rates_a.py": ""}),
        ("bot.py:agent", {"bot.py": f"{ACT}def later():\n    import rates_b\n", "rates_b.py": ""}),
        ("bot.py:agent", {"acts_c.py": ACT, "bot.py": "from acts_c import agent\n"}),
        ("bot.py:agent", {"bot.py": f"__import__('rates_d')\n{ACT}", "rates_d.py": ""}),
        ("bot.py:agent", {"bot.py": f"from plain_e import rates\n{ACT}", "plain_e/rates.py": ""}),
        (
            "kit_f.bot:agent",
            {"kit_f/bot.py": f"from . import a\n{ACT}", "kit_f/a.py": "from .b import *", "kit_f/b.py": ""},
        ),
        ("PYTHON solve.py {dir}", {"solve.py": "import rates\n", "rates.py": ""}),
        ("PYTHON -m kit {dir}", {"kit/__main__.py": "import kit.rates\n", "kit/rates.py": ""}),
        ("PYTHON solve.py --config=rates.ini", {"solve.py": "", "rates.ini": ""}),
        ("cmd:sh run.sh", {"run.sh": ": python solve.py\n", "solve.py": "import rates\n", "rates.py": ""}),
    ],
)
def test_folder_is_refused_once_a_file_that_the_agent_uses_has_changed(run, tmp_path, python, agent, files):
    command = f'eval --agent "{agent.replace("PYTHON", python)}" {FLAGS}'
    write(tmp_path, files)
    assert run(command).exit_code == 0
    write(tmp_path, {"unrelated.py": ""})
    assert "Resuming: 1 of 1" in run(command).stderr
    edited = list(files)[-1]
    write(tmp_path, {edited: f"{files[edited]}\n# edited\n"})
    assert f"{Path(edited).name}, which " in run(command).exception.message


def test_more_repeats_play_only_the_new_ones(run):
    run(f"eval --agent idle {FLAGS}")
    assert "Resuming: 1 of 3" in run(f"eval --agent idle --repeats 3 {FLAGS}").stderr
    assert len(list(Path("run/transcripts").iterdir())) == 3


def test_released_folder_resumes_whole_and_says_what_it_cannot_vouch_for(run, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    command = "eval --agent rules --agent idle --agent bot.py:agent --task fix_types --out programs --json"
    resumed = run(f"{command} --seeds 2")
    then, now = json.loads((RELEASED / "programs/evaluation.json").read_text()), json.loads(resumed.stdout)
    assert now["standings"] == then["standings"]
    assert "Resuming: 6 of 6" in resumed.stderr and "played by release 1.0.0" in resumed.stderr
    assert "Resuming: 6 of 9" in run(f"{command} --seeds 3").stderr
    results = (tmp_path / "programs/results.jsonl").read_bytes()
    assert results.startswith((RELEASED / "programs/results.jsonl").read_bytes())
    assert [row.played for row in merge(["programs"]).standings] == [3, 3, 3]
    write(tmp_path, {"bot.py": ACT})
    assert "source of bot.py:agent has changed" in run(f"{command} --seeds 3").exception.message


def test_second_run_into_a_folder_in_use_is_refused(tmp_path):
    def start_another(done, total):
        evaluate(["idle"], ["fix_types"], 1, out=tmp_path)

    with pytest.raises(ArenaError, match="Another evaluation"):
        evaluate(["idle"], ["fix_types"], 1, out=tmp_path, on_progress=start_another)


@pytest.mark.slow
def test_killed_evaluation_ends_the_programs_that_it_started(tmp_path):
    agent = "cmd:sh -c 'echo $$ > started; exec sleep 999'"
    subprocess.run(["mkfifo", tmp_path / "started"], check=True)
    command = [sys.executable, "-m", "arena", "eval", "--agent", agent, "--task", "fix_types", "--jobs", "2"]
    with subprocess.Popen(command, cwd=tmp_path) as evaluation:
        program = psutil.Process(int((tmp_path / "started").read_text().split()[0]))
        evaluation.send_signal(signal.SIGTERM)
    assert (evaluation.returncode, program.is_running()) == (130, False)


@pytest.mark.slow
def test_evaluating_imports_nothing_that_windows_lacks():
    blocked = "import sys; sys.modules.update(fcntl=None, pwd=None, grp=None, resource=None, termios=None)"
    subprocess.run([sys.executable, "-c", f"{blocked}; import arena.eval.by_hand, arena.cli"], check=True)
