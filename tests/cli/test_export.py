import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from openenv.cli._cli_utils import validate_env_structure
from openenv.validation import Level, run_validation
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from arena import ArenaError
from arena.openenv.space import write_space
from tests.servers import arena

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "my space"
    done = arena("export", "openenv", folder)
    assert done.returncode == 0, done.stderr
    return folder


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_folder_passes_validation_and_the_check_before_a_push(space):
    validate_env_structure(space)
    assert run_validation(space, max_level=Level.STATIC).verdict.value == "pass"


def test_space_and_image_agree_on_the_port(space):
    front_matter = yaml.safe_load((space / "README.md").read_text().split("---")[1])
    assert (front_matter["sdk"], front_matter["app_port"]) == ("docker", 7860)
    assert " PORT=7860\n" in (space / "Dockerfile").read_text()


async def test_visitor_of_a_space_is_known_by_the_address_that_its_proxy_saw(space):
    trusted = re.search(r"FORWARDED_ALLOW_IPS=(\S+)", (space / "Dockerfile").read_text())[1]
    forwarded = b"198.51.100.1, 203.0.113.7, 10.20.0.5"  # The visitor wrote the first itself.
    scope = {"type": "http", "client": ("10.16.3.80", 1), "headers": [(b"x-forwarded-for", forwarded)]}
    callers = []

    async def app(scope, receive, send):
        callers.append(scope["client"][0])

    await ProxyHeadersMiddleware(app, trusted)(scope, None, None)
    assert callers == ["203.0.113.7"]


def test_manifest_is_the_repositorys_but_for_how_it_is_started(space):
    ours, exported = (yaml.safe_load((folder / "openenv.yaml").read_text()) for folder in (ROOT, space))
    assert exported == ours | {"app": "server.app:app", "port": 7860}


def test_source_needs_what_the_checkout_needs_now_whenever_it_was_installed(space):
    ours, exported = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, space / "clean-arena")
    )
    assert exported["dependencies"] == sorted(ours["dependencies"])
    assert (space / "clean-arena" / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_folder_builds_to_wheels_that_hold_the_tasks_and_export_the_same_source_again(space, tmp_path):
    site = tmp_path / "site"
    for project in (space, space / "clean-arena"):
        build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
        subprocess.run(build, cwd=project, check=True, capture_output=True)
    for path in tmp_path.glob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"arena", "clean_arena"}
    assert (site / "clean_arena" / "openenv.yaml").is_file()
    assert files(site / "arena" / "catalogue") == files(ROOT / "tasks")
    (site / "arena" / "from_the_wheel.txt").touch()
    arena("export", "openenv", tmp_path / "again", cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert files(tmp_path / "again") == files(space) | {Path("clean-arena/arena/from_the_wheel.txt"): b""}


@pytest.mark.parametrize("name", [".", "notes.txt", "notes.txt/below"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ArenaError, match=r"not an empty folder|Cannot write"):
        write_space(tmp_path / name, 7860)
    assert files(tmp_path) == {Path("notes.txt"): b"mine"}
