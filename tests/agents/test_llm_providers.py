"""The replies that particular providers document, given by a stand-in."""

import json

import pytest

from arena import Local, load_agent
from arena.agents.llm import ModelSettings, ProviderError
from tests.providers import fails, says

TRIM = says(None, ("standardize", {"column": "name", "method": "trim"}))
SUBMIT = says(None, ("submit", {}))


def play():
    agent = load_agent("llm")()
    return agent, Local().play(agent, "customer_contacts", seed=1).observation


def altered(answer, *, usage=None, finish_reason=None, **message):
    choice = {"message": answer[1]["choices"][0]["message"] | message, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": usage or answer[1]["usage"]}


def replies_in(request):
    return [each for each in request["messages"] if each["role"] == "assistant"]


@pytest.mark.parametrize(("reason", "named"), [("length", "cut off"), ("content_filter", "filtered")])
def test_reply_that_was_cut_off_or_filtered_is_named_and_is_no_reason_to_drop_the_tools(
    provider, reason, named
):
    provider.script(altered(says(None), finish_reason=reason))
    agent, seen = play()
    assert seen["grade"]["score"] == 0 and agent.mode == "tools"
    (warning,) = agent.provider.warnings()
    assert f"5 of 5 replies were {named}" in warning and reason in warning
    assert named.replace(" ", "_") in provider.requests[-1]["messages"][-1]["content"]


def test_command_that_was_cut_off_is_not_taken(provider, monkeypatch):
    monkeypatch.setenv("ARENA_LLM_MODE", "text")
    provider.script(altered(says("remove_duplicates"), finish_reason="length"), says("submit"))
    assert play()[1]["grade"]["score"] == 0
    assert "Refused" in provider.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(("total", "output"), [(1700, 700), (1100, 100), (None, 100)])
def test_output_tokens_include_the_reasoning_that_only_the_total_counts(provider, total, output):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": total}
    provider.script(altered(SUBMIT, usage=usage))
    assert play()[0].usage.output_tokens == output


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_reasoning_goes_back_even_when_empty_and_on_prose_turns(provider, field):
    provider.script(altered(TRIM, **{field: ""}), altered(says("Hm."), **{field: "Let me see."}), SUBMIT)
    play()
    assert [reply[field] for reply in replies_in(provider.requests[-1])] == ["", "Let me see."]


def test_reply_without_reasoning_among_replies_with_it_gets_an_empty_one(provider):
    provider.script(altered(TRIM, reasoning_content="Trim."), TRIM, SUBMIT)
    play()
    assert [reply["reasoning_content"] for reply in replies_in(provider.requests[-1])] == ["Trim.", ""]


@pytest.mark.parametrize(
    "thought", [{"reasoning_content": "hm " * 30_000}, {"content": f"<think>{'hm ' * 30_000}</think>"}]
)
def test_long_thought_displaces_no_turn_and_is_sent_back_only_once(provider, thought):
    provider.script(TRIM, altered(TRIM, **thought), TRIM, SUBMIT)
    play()
    assert [len(replies_in(request)) for request in provider.requests] == [0, 1, 2, 3]
    assert ["hm hm" in json.dumps(request) for request in provider.requests] == [False, False, True, False]


def needing_no_effort(request):
    if "tools" not in request:
        return says("submit")
    if request.get("reasoning_effort") == "none":
        return SUBMIT
    return fails(400, "Function tools with reasoning_effort are not supported for this model.")


def test_falling_back_to_text_is_recorded_with_its_cause_and_remedy(provider):
    provider.answer = needing_no_effort
    agent, _ = play()
    (warning,) = agent.provider.warnings()
    assert agent.mode == "text" and "text commands" in warning and "ARENA_LLM_PARAMETERS" in warning


def test_any_parameter_is_passed_through_and_published(provider, monkeypatch):
    monkeypatch.setenv(
        "ARENA_LLM_PARAMETERS", '{"thinking": {"type": "enabled"}, "reasoning_effort": "none"}'
    )
    provider.answer = needing_no_effort
    agent, _ = play()
    assert (agent.mode, agent.provider.warnings()) == ("tools", [])
    assert provider.requests[0]["thinking"] == {"type": "enabled"}
    published = ModelSettings.from_environment().published()["parameters"]
    assert published == '{"reasoning_effort":"none","thinking":{"type":"enabled"}}'


def test_no_tool_has_a_list_of_types(provider):
    provider.script(SUBMIT)
    play()
    offered = json.dumps(provider.requests[0]["tools"])
    assert '"type": [' not in offered and '{"type": "null"}' in offered


def test_request_that_the_provider_silently_truncated_is_named(provider):
    provider.script(altered(SUBMIT, usage={"prompt_tokens": 200, "completion_tokens": 5}))
    (warning,) = play()[0].provider.warnings()
    assert "truncated" in warning and "OLLAMA_CONTEXT_LENGTH" in warning


def test_402_passes_only_with_retry_after(provider, waits, monkeypatch):
    monkeypatch.setenv("ARENA_LLM_RETRIES", "1")
    provider.script(fails(402, "in_flight_budget_exhausted", Retry_After=7), SUBMIT)
    assert (play()[1]["step_count"], waits) == (1, [7])
    provider.script(fails(402, "Insufficient credits."), SUBMIT)
    with pytest.raises(ProviderError, match="credit"):
        play()


@pytest.mark.parametrize("code", [400, "context_length_exceeded"])
def test_context_error_inside_a_200_shortens_the_request(provider, code):
    error = {"error": {"code": code, "message": "This endpoint's maximum context length is 900 tokens."}}
    provider.answer = lambda request: (200, error) if len(json.dumps(request["messages"])) > 1700 else SUBMIT
    assert play()[1]["step_count"] == 1 and len(provider.requests) > 1


@pytest.mark.parametrize(
    "answer",
    [
        (400, {"error": {"code": "tool_use_failed", "message": "Failed to call a function."}}),
        fails(500, "error parsing tool call: raw='{'"),
        (200, {"choices": [{"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}]}),
        (200, {"choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]}),
    ],
)
def test_malformed_calls_are_the_models_mistakes_and_get_a_score(provider, answer):
    provider.script(answer)
    agent, seen = play()
    assert (seen["grade"]["score"], seen["step_count"], agent.mode) == (0, 6, "tools")
