"""The two agents that any other should beat."""

from random import Random

from arena.client.session import Observation
from arena.wire.observation import Action

_CHANCE_TO_SUBMIT = 0.05


def idle(observation: Observation) -> Action:
    """Submit at once."""
    return {"op": "submit"}


def random(observation: Observation) -> Action:
    """Take a valid operation at random. The drop and the step decide which, so a game can be repeated."""
    dice = Random(f"{observation['fingerprint']}:{observation['step_count']}")
    if dice.random() < _CHANCE_TO_SUBMIT:
        return {"op": "submit"}
    table = dice.choice(observation["tables"])
    column = dice.choice(table["columns"])
    on_column: list[Action] = [
        {"op": "describe"},
        {"op": "parse_date"},
        {
            "op": "standardize",
            "method": dice.choice(["trim", "lowercase", "uppercase", "title_case", "name"]),
        },
        {"op": "convert_type", "to": dice.choice(["int", "float", "str", "bool"])},
        {"op": "standardize_format", "format": dice.choice(["email", "phone", "currency", "percentage"])},
        {"op": "fill_missing", "strategy": "mode" if column["distinct"] else "forward_fill"},
    ]
    actions = [{**action, "column": column["name"]} for action in on_column]
    actions += [{"op": "view", "limit": 10}, {"op": "remove_duplicates"}]
    return {**dice.choice(actions), "table": table["name"]}
