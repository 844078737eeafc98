"""The client installs and imports on Windows. Linux stands in for it, without what Windows lacks."""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from tests.compatibility.surface import promised_names

PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
WITHOUT_UNIX_MODULES = """
import builtins, importlib, sys

real_import = builtins.__import__

def refusing_import(name, importer=None, *rest, **options):
    ours = (importer or {}).get("__name__", "").partition(".")[0] == "arena"
    if ours and name in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "uvloop"):
        raise ModuleNotFoundError(f"{importer['__name__']} imports {name}")
    return real_import(name, importer, *rest, **options)

builtins.__import__ = refusing_import
for module in sys.argv[1:]:
    importlib.import_module(module)

from arena.eval import evaluate
print(evaluate(["rules"], ["fix_types"], seeds=1, out="results").standings[0].name)
"""


def test_uvloop_is_required_only_where_it_exists():
    (uvloop,) = [Requirement(each) for each in PYPROJECT["project"]["dependencies"] if "uvloop" in each]
    assert uvloop.marker.evaluate({"sys_platform": "linux"})
    assert not uvloop.marker.evaluate({"sys_platform": "win32"})


def test_public_modules_and_an_evaluation_need_no_unix_module(tmp_path):
    modules = ["arena.cli", "arena.client", *promised_names()]
    command = [sys.executable, "-c", WITHOUT_UNIX_MODULES, *modules]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "rules", done.stderr
