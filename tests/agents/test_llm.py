import json

import pytest

from arena import ArenaError, Local, load_agent
from arena.agents.llm import ProviderError, Usage
from tests.providers import HANG_UP, KEY, fails, says

TRIM = ("standardize", {"column": "name", "method": "trim"})
SUBMIT = says(None, ("submit", {}))


def play(name="llm", task="customer_contacts", **terms):
    agent = load_agent(name)()
    return agent, Local().play(agent, task, seed=1, **terms).observation


def grade_after(*actions):
    steps = iter([*actions, {"op": "submit"}])
    return Local().play(lambda _: next(steps), "customer_contacts", seed=1).observation["grade"]


def test_each_tool_call_is_a_step_and_is_answered_under_its_id(provider):
    provider.script(says(None, TRIM, ("remove_duplicates", "")), SUBMIT)
    agent, seen = play("llm:qwen2.5:7b")
    assert seen["grade"] == grade_after({"op": TRIM[0], **TRIM[1]}, {"op": "remove_duplicates"})
    assert seen["grade"]["score"] > 0
    last = provider.requests[-1]
    assert [each["role"] for each in last["messages"]] == ["system", "user", "assistant", "tool", "tool"]
    assert [each["tool_call_id"] for each in last["messages"][3:]] == ["call_0", "call_1"]
    assert (last["model"], provider.keys) == ("qwen2.5:7b", {f"Bearer {KEY}"})
    assert agent.usage == Usage(calls=2, input_tokens=2000, output_tokens=20)
    assert seen["episode_key"] not in json.dumps(provider.requests)


@pytest.mark.parametrize("first", [says("Sure, I can help!"), fails(400, "tiny does not support tools")])
def test_model_without_tools_is_told_the_text_commands(provider, first):
    provider.script(first, says("standardize column=name method=trim"), says("submit"))
    _, seen = play()
    assert (seen["step_count"], seen["grade"]) == (2, grade_after({"op": TRIM[0], **TRIM[1]}))
    assert ["tools" in request for request in provider.requests] == [True, False, False]
    assert "parse_date column=" in provider.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize(
    "text",
    [
        "Submit nothing yet.\n```sh\nstandardize name trim\n```",
        "<think>\nsubmit\n</think>\n1. `standardize name trim`",
        'Here: {"op": "standardize", "column": "name", "method": "trim"}',
    ],
)
def test_command_is_found_among_a_models_other_words(provider, text):
    provider.script(says(text), says("submit"))
    assert play()[1]["grade"] == grade_after({"op": TRIM[0], **TRIM[1]})


def test_broken_arguments_are_refused_and_not_sent_back(provider):
    provider.script(says(None, ("remove_duplicates", '{"columns": [')), SUBMIT)
    assert play()[1]["grade"] == grade_after()
    *_, call, answer = provider.requests[-1]["messages"]
    assert call["tool_calls"][0]["function"]["arguments"] == "{}"
    assert "Refused" in answer["content"]


def test_model_that_only_talks_scores_nothing_and_is_not_asked_for_ever(provider):
    provider.script(says("What a lovely table.", usage=False))
    agent, seen = play()
    assert (seen["grade"]["score"], seen["step_count"]) == (0, 6)
    assert agent.usage == Usage(calls=6, uncounted=6)


def test_context_stays_bounded_and_keeps_the_brief_and_the_latest_result(provider, monkeypatch):
    monkeypatch.setenv("ARENA_LLM_CONTEXT_CHARS", "6000")
    provider.script(says(None, TRIM), says(None, ("view", {})))
    play(rows=300)
    assert len(provider.requests) == 30
    for request in provider.requests:
        assert sum(len(each["content"] or "") for each in request["messages"][1:]) <= 6000
    _, opening, call, *_, latest = provider.requests[-1]["messages"]
    assert "Brief:" in opening["content"] and '"method":"trim"' in opening["content"]
    assert call["role"] == "assistant" and "Step 29 of 30" in latest["content"]


def test_request_that_is_too_long_for_the_model_is_shortened(provider):
    def answer(request):
        if len(json.dumps(request["messages"])) > 5000:
            return fails(400, "This model's maximum context length is 1024 tokens.")
        return SUBMIT if len(request["messages"]) > 2 else says(None, ("view", {}))

    provider.answer = answer
    assert play()[1]["step_count"] == 2


def test_cap_on_tokens_takes_the_name_that_the_model_asks_for(provider, monkeypatch):
    monkeypatch.setenv("ARENA_LLM_MAX_TOKENS", "50")
    provider.script(fails(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."), SUBMIT)
    play()
    assert [request.get("max_completion_tokens") for request in provider.requests] == [None, 50]


def test_passing_faults_are_retried_with_growing_waits_and_cost_no_step(provider, waits, monkeypatch):
    monkeypatch.setenv("ARENA_LLM_RETRIES", "5")
    faults = fails(503), HANG_UP, (200, "<html>"), (200, {"choices": []}), fails(429, Retry_After=40)
    provider.script(*faults, SUBMIT)
    assert play()[1]["step_count"] == 1
    assert waits == sorted(waits) and waits[3] > 2 * waits[0] and waits[4] == 40


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        (fails(500, f"No backend for {KEY}"), "outage.*status 500", 3),
        (fails(401, f"Incorrect API key: {KEY[:12]}***"), "OPENAI_API_KEY", 1),
        (fails(404, "No such model."), "model's name", 1),
        (fails(429, "insufficient_quota"), "credit", 1),
    ],
)
def test_providers_failure_is_its_own_error_without_the_key(
    provider, waits, monkeypatch, fault, cause, requests
):
    monkeypatch.setenv("ARENA_LLM_RETRIES", "2")
    provider.script(fault)
    with pytest.raises(ProviderError, match=cause) as caught:
        play()
    assert KEY[:12] not in caught.value.message and caught.value.__context__ is None
    assert len(provider.requests) == requests


def test_hybrid_asks_the_model_once_the_rules_are_done(provider):
    provider.script(SUBMIT)
    rules = Local().play(load_agent("rules"), "ranked_contacts", seed=1).observation
    assert play("hybrid:tiny", "ranked_contacts")[1]["grade"] == rules["grade"]
    (request,) = provider.requests
    assert f"Step {rules['step_count'] - 1} of" in request["messages"][1]["content"]
    assert "Brief:" in request["messages"][1]["content"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_BASE_URL", "127.0.0.1:1"),
        ("MODEL_NAME", ""),
        ("ARENA_LLM_MODE", "chat"),
        ("ARENA_LLM_MAX_TOKENS", "0"),
        ("ARENA_LLM_TIMEOUT", "soon"),
        ("ARENA_LLM_PARAMETERS", "top_p=1"),
        ("ARENA_LLM_PARAMETERS", "[1]"),
        ("ARENA_LLM_PARAMETERS", '{"stream": true}'),
    ],
)
def test_bad_setting_is_refused_by_name(provider, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ArenaError, match=name):
        load_agent("llm")


def test_there_is_no_default_endpoint(provider, monkeypatch):
    monkeypatch.delenv("API_BASE_URL")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(ArenaError, match="Set API_BASE_URL"):
        load_agent("llm")


def test_tool_call_that_the_server_cannot_parse_costs_a_step_and_keeps_the_tools(provider):
    provider.script(says(None, TRIM), fails(400, "tool_use_failed"), SUBMIT)
    assert play()[1]["step_count"] == 3
    assert all("tools" in request for request in provider.requests)
