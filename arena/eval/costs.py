"""What the models' tokens cost."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from arena.agents.llm import Usage
from arena.eval.trials import TrialResult
from arena.wire.errors import ArenaError, unknown

# Of a million input tokens and of a million output tokens, by agent or by model, in any one currency.
Prices = Mapping[str, tuple[float, float]]


class Spending(Struct, frozen=True, kw_only=True):
    """Over the agent's finished episodes. `cost` is None without a price, or if any tokens went uncounted."""

    agent: str
    episodes: int
    usage: Usage
    cost: float | None
    price: tuple[float, float] | None = None


def prices_by_agent(prices: Prices, models: Mapping[str, str | None]) -> Prices:
    """`models` has each agent that uses tokens, and its model. A price for the agent itself wins."""
    names = {agent: (agent, model or agent) for agent, model in models.items()}
    for name, price in prices.items():
        if not any(name in known for known in names.values()):
            raise ArenaError(
                unknown("model to price", name, models) if models else "No agent has a model to price."
            )
        if not all(math.isfinite(each) and each >= 0 for each in price):
            raise ArenaError(f"The price of {name} must be two numbers, neither below 0.")
    return {agent: prices[name] for agent in models for name in reversed(names[agent]) if name in prices}


def cost_of(usage: Usage | None, price: tuple[float, float] | None) -> float | None:
    if usage is None or price is None or usage.uncounted:
        return None
    return (usage.input_tokens * price[0] + usage.output_tokens * price[1]) / 1_000_000


def spending(results: Sequence[TrialResult], prices: Prices) -> list[Spending]:
    used: dict[str, list[Usage]] = defaultdict(list)
    for result in results:
        if result.usage is not None:
            used[result.trial.agent].append(result.usage)
    rows = []
    for agent, usages in used.items():
        total, price = sum(usages, Usage()), prices.get(agent)
        rows.append(
            Spending(agent=agent, episodes=len(usages), usage=total, cost=cost_of(total, price), price=price)
        )
    return rows
