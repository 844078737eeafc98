import json
import re

import pytest
from jsonschema import Draft202012Validator

from arena import Local, load_agent
from arena.client.prompts import render, tools


def test_schemas_are_flat_and_take_what_a_real_agent_sends():
    schemas = {tool.name: tool.parameters for tool in tools()}
    assert not re.search(r"\$ref|prefixItems", json.dumps(schemas))
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
    player, agent = Local(), load_agent("detective")()
    result = player.reset("sales_transactions", seed=0)
    while not result.done:
        action = json.loads(json.dumps(agent(result.observation)))
        result = player.step(action)
        Draft202012Validator(schemas[action.pop("op")]).validate(action)
    assert not Draft202012Validator(schemas["standardize"]).is_valid({"column": "a", "method": "tidy"})


@pytest.mark.parametrize("most_chars", [0, 1, 7, 60, 300, 2000, 10**6])
def test_text_is_bounded_and_never_holds_the_key(most_chars):
    player = Local()
    results = [player.reset("hr_reconciliation", seed=0)]
    results += [player.step({"op": op}) for op in ("view", "help", "describe", "submit")]
    for result in results:
        text = render(result.observation, most_chars)
        assert len(text) <= most_chars and result.observation["episode_key"] not in text


def test_opening_holds_the_whole_brief_and_only_the_failing_checks():
    opening = Local().reset("sales_transactions", seed=0).observation
    text = render(opening)
    assert all(instruction in text for instruction in opening["brief"]["instructions"])
    assert all((f"{check['id']} " in text) != check["passed"] for check in opening["checks"])


def test_following_the_offsets_of_cut_views_shows_each_row_once():
    player, seen, offset = Local(), [], "0"
    player.reset("sales_transactions", seed=0)
    while offset:
        text = render(player.step({"op": "view", "offset": int(offset)}).observation, 2500)
        seen += [json.loads(line)[0] for line in text.splitlines() if line.startswith("[")]
        offset = "".join(re.findall(r"with offset (\d+)", text))
    assert seen == list(range(100)) and player.state().step_count > 2


@pytest.mark.parametrize("by_sql", [False, True])
def test_first_line_counts_the_rows_that_are_shown(by_sql):
    player = Local()
    (table,) = player.reset("sales_transactions", seed=0).observation["tables"]
    action = {"op": "sql", "query": f"SELECT * FROM {table['name']}"} if by_sql else {"op": "view"}
    lines = render(player.step(action).observation, 2500).splitlines()
    shown = sum(line.startswith("[") for line in lines)
    assert 0 < shown < 100 and lines[0].endswith(f" {shown} of 100 rows.")
