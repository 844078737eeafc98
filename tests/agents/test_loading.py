import json
import sys

import pytest

from arena import ArenaError, load_agent

SOURCE = "limit = 3\ndef act(observation):\n    return {'op': 'mine'}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry not in ("", ".")])
    (tmp_path / "my_bot.py").write_text(SOURCE)
    (tmp_path / "needy.py").write_text("import absent_library\n")
    (tmp_path / "garbled.py").write_text("\ndef act(:\n")
    yield tmp_path
    sys.modules.pop("my_bot", None)


@pytest.mark.parametrize("name", ["my_bot:act", "my_bot.py:act", "./my_bot.py:act"])
def test_agent_is_found_in_the_current_folder(name):
    assert load_agent(name)({}) == {"op": "mine"}


def test_file_in_the_folder_shadows_no_installed_module(folder):
    (folder / "json.py").write_text(SOURCE)
    (folder / "colorsys.py").write_text(SOURCE)
    assert load_agent("json.py:act")({}) == {"op": "mine"}
    assert sys.modules["json"] is json
    assert load_agent("colorsys:rgb_to_hsv")(0, 0, 0) == (0, 0, 0)


def test_file_imports_its_neighbours(folder):
    (folder / "bots").mkdir()
    (folder / "bots" / "bot_parts.py").write_text(SOURCE)
    (folder / "bots" / "main.py").write_text("from bot_parts import act\n")
    assert load_agent("bots/main.py:act")({}) == {"op": "mine"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("rule", "Did you mean 'rules'"),
        ("my_bot.py", "file.py:callable"),
        ("my_bot:", "module:callable"),
        (".my_bot:act", "not the name of a module"),
        ("no.such:act", "no module 'no.such'"),
        ("nothing.py:act", "no file nothing.py"),
        ("my_bot:acts", "Did you mean 'act'"),
        ("my_bot:limit", "of type int"),
        ("needy:act", r"No module named 'absent_library' \(.*needy.py, line 1\)"),
        ("garbled.py:act", "SyntaxError.*line 2"),
    ],
)
def test_wrong_name_gets_one_line_with_the_cause(name, cause):
    with pytest.raises(ArenaError, match=cause) as caught:
        load_agent(name)
    assert "\n" not in caught.value.message
