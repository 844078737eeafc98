"""What can be checked of the image and the Compose file without a Docker engine."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def instructions(keyword):
    return re.findall(
        rf"^{keyword} (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE
    )


def image_environment():
    return dict(pair.split("=", 1) for line in instructions("ENV") for pair in line.split())


@pytest.fixture
def health_route():
    class Route(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(self.server.status if self.path == "/health" else 404)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Route) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_build_context_holds_just_what_the_wheel_is_made_from():
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {"pyproject.toml", "constraints.txt", "LICENSE", PYPROJECT["project"]["readme"]}
    needed |= {*wheel["packages"], *wheel.get("force-include", {})}
    copied = {path for line in instructions("COPY") if "--from" not in line for path in line.split()[:-1]}
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert copied == needed == {rule[1:] for rule in rules if rule.startswith("!")}


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    project = PYPROJECT["project"]
    for requirement in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_image_is_not_root_and_writes_only_under_tmp():
    environment = image_environment()
    assert int(instructions("USER")[-1]) != 0
    assert all(Path(environment[name]).is_relative_to("/tmp") for name in ("HOME", "ARENA_DATA_DIR"))


def test_image_listens_on_all_interfaces_and_leaves_the_port_to_its_host():
    assert image_environment()["ARENA_HOST"] == "0.0.0.0"
    assert "ARENA_PORT" not in image_environment()


@pytest.mark.parametrize("variable", ["PORT", "ARENA_PORT"])
@pytest.mark.parametrize(("status", "exit_code"), [(200, 0), (503, 1)])
def test_health_check_follows_the_port_and_the_status(health_route, variable, status, exit_code):
    health_route.status = status
    command = instructions("HEALTHCHECK")[0].partition(" CMD ")[2]
    environment = {"PATH": str(Path(sys.executable).parent), variable: str(health_route.server_port)}
    assert subprocess.run(command, shell=True, env=environment, capture_output=True).returncode == exit_code


def test_compose_keeps_redis_off_the_host():
    redis = COMPOSE["services"]["redis"]
    assert "ports" not in redis
    assert [COMPOSE["networks"][name]["internal"] for name in redis["networks"]] == [True]
    assert set(redis["networks"]) < set(COMPOSE["services"]["arena"]["networks"])


def test_compose_runner_is_optional_and_gets_neither_redis_nor_the_host_token():
    runner = COMPOSE["services"]["runner"]
    assert runner["profiles"] == ["runner"]
    assert list(runner["environment"]) == ["ARENA_RUNNER_TOKEN"]
    assert not {"networks", "volumes"} & runner.keys()
    assert any("bubblewrap" in line for line in instructions("RUN"))


def test_compose_keeps_every_write_and_the_host_token_on_volumes():
    arena, redis = COMPOSE["services"]["arena"], COMPOSE["services"]["redis"]
    flags = shlex.split(redis["command"])[1:]
    durable = {("--appendonly", "yes"), ("--appendfsync", "always"), ("--maxmemory-policy", "noeviction")}
    assert durable <= set(zip(flags[::2], flags[1::2], strict=True))
    assert "redis-data:/data" in redis["volumes"]
    assert f"arena-data:{arena['environment']['ARENA_DATA_DIR']}" in arena["volumes"]


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_compose_accepts_the_file():
    command = ["docker-compose", "--env-file", os.devnull, "config"]
    resolved = yaml.safe_load(subprocess.check_output(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}))
    server = resolved["services"]["arena"]
    assert [(port["host_ip"], port["published"]) for port in server["ports"]] == [("127.0.0.1", "8000")]
    assert server["depends_on"]["redis"]["condition"] == "service_healthy"


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_scaled_form_publishes_only_the_proxy_and_needs_a_host_token():
    files = ["-f", "docker-compose.yml", "-f", "docker-compose.scaled.yml"]
    command, path = (
        ["docker-compose", "--env-file", os.devnull, *files, "config"],
        {"PATH": os.environ["PATH"]},
    )
    resolved = subprocess.check_output(command, cwd=ROOT, env=path | {"ARENA_HOST_TOKEN": "secret"})
    services = yaml.safe_load(resolved)["services"]
    assert [name for name, service in services.items() if service.get("ports")] == ["proxy"]
    assert services["arena"]["deploy"]["replicas"] == 3
    assert Path(services["proxy"]["volumes"][0]["source"]).is_file()
    assert b"Set ARENA_HOST_TOKEN" in subprocess.run(command, cwd=ROOT, env=path, capture_output=True).stderr
