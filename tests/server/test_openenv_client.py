"""OpenEnv's own clients and validators, and our typed classes on top of them."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from openenv import AutoEnv, GenericEnvClient
from openenv.cli._validation import validate_running_environment
from openenv.core.env_server.types import Action, Observation
from openenv.validation import Level, run_validation
from openenv.validation.graders.runtime import basic
from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
from openenv.validation.runtime.collector import collect_runtime_evidence
from openenv.validation.runtime.contracts import RuntimePlan
from pydantic import ValidationError

from arena import Local
from arena.episode.profiles import PROFILES
from arena.openenv import CleanArenaAction, CleanArenaEnv
from arena.wire.records import canonical
from tests.wire import CASE_NAMES, SUBMIT, Hosted

ROOT = Path(__file__).parents[2]


async def test_stock_client_practises(server):
    async with GenericEnvClient(base_url=server.url) as env:
        await env.reset(task="customer_contacts", seed=7, profile="native")
        cased = await env.step(CASE_NAMES | {"metadata": {}})
        assert (await env.state())["step_count"] == 1
        end = await env.step(SUBMIT)
        with pytest.raises(RuntimeError, match="EPISODE_OVER"):
            await env.step(SUBMIT)
    assert end.done
    assert 0 < cased.reward == end.observation["grade"]["score"]


def test_stock_client_plays_a_tournament(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["stock"]).start()
    with GenericEnvClient(base_url=server.url).sync() as env:
        for drop in (1, 2):
            assert env.reset(**hosted.entry("stock")).observation["drop"] == drop
            env.step(CASE_NAMES)
            assert env.step(SUBMIT).done
    assert hosted.standings()["final"]
    assert hosted.rows()["stock"]["score"] > 0


def test_auto_env_connects_without_installing_anything(server):
    with AutoEnv.from_env("clean_arena", base_url=server.url, skip_install=True).sync() as env:
        env.reset(task="gym_easy", seed=1)
        assert env.step({"action_type": "drop_duplicates"}).reward > 0


def test_running_server_passes_validation(server):
    report = validate_running_environment(server.url, timeout_s=60)
    assert report["summary"]["failed_criteria"] == []
    assert (report["standard_profile"], report["mode"]) == ("openenv-http/1.x", "simulation")


def test_repository_passes_static_validation():
    assert run_validation(ROOT, max_level=Level.STATIC).verdict.value == "pass"


def test_runtime_graders_pass_an_episode(server):
    plan = RuntimePlan(
        plan_schema_version="1", reset={"episode_id": "probe", "seed": 7}, actions=[{}, CASE_NAMES, SUBMIT]
    )
    evidence = collect_runtime_evidence(server.url, plan, episode_timeout_s=60)
    subject = SimpleNamespace(manifest=OpenEnvYamlParser().parse(ROOT), runtime_evidence=evidence)
    for grader in (basic.RewardWellFormedGrader, basic.ObservationSchemaGrader, basic.StateContractGrader):
        result = grader().run(subject)
        assert result.status.value == "pass", result.evidence


@pytest.mark.parametrize("profile", PROFILES)
async def test_typed_client_keeps_all_that_the_wire_says(server, profile):
    terms = {"task": "customer_contacts", "seed": 7, "profile": profile, "episode_id": "typed"}
    cells = {"op": "set_cells", "cells": [[0, "city", True], [1, "city", "1"], [2, "city", 1.5]]}
    actions = [cells, {"op": "describe", "column": "city"}, {"command": "help"}, {"action": [0]}, SUBMIT]
    local = Local()
    expected = [local.reset(**terms), *map(local.step, actions)]
    async with CleanArenaEnv(base_url=server.url) as env:
        results = [await env.reset(**terms), *[await env.step(CleanArenaAction(**each)) for each in actions]]
        assert (await env.state()).step_count == len(actions)
    for result, plain in zip(results, expected, strict=True):
        assert isinstance(result.observation, Observation)
        assert result.observation.result.ok
        told = result.observation.model_dump(mode="json", exclude_unset=True)
        outcome = {"reward": plain.reward, "done": plain.done, "episode_key": told["episode_key"]}
        assert canonical(told) == canonical(plain.observation | outcome)


@pytest.mark.parametrize("fields", [{"op": "veiw"}, {"op": "view", "colum": "a"}, {"command": ["help"]}])
def test_typed_action_refuses_what_no_dialect_has(fields):
    assert issubclass(CleanArenaAction, Action)
    with pytest.raises(ValidationError):
        CleanArenaAction(**fields)
