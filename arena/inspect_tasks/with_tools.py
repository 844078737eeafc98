"""The task in which each of our operations is a tool."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import msgspec
from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.model import ChatMessageSystem
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams

from arena.client import prompts
from arena.inspect_tasks.drops import Drops
from arena.wire.observation import Action

_ACTIONS = "arena:actions"
# A call that Inspect itself refuses uses no step, so the steps alone would not end every conversation.
_MESSAGES_A_STEP = 4


@task(name="arena/tools")
def tools(
    task: str | list[str] | None = None,
    suite: str | None = None,
    seeds: int | None = None,
    tasks: str | None = None,
) -> Task:
    """Clean tables with the arena's operations. The arguments are `arena eval`'s flags of the same names."""
    drops = Drops(task, suite, seeds, tasks)

    @solver
    def open_episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            return await _open_episode(drops, state)

        return solve

    @scorer(metrics=[mean(), stderr()])
    def grade() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            actions: Iterator[Action] = iter(state.store.get(_ACTIONS, []))
            return await drops.score(state, lambda _: next(actions, {"op": "submit"}))

        return score

    return Task(
        dataset=drops.samples("Clean the tables."),
        setup=open_episode(),
        solver=generate(),
        scorer=grade(),
        message_limit=_MESSAGES_A_STEP * drops.most_steps(),
        metadata=msgspec.to_builtins(drops.conditions),
    )


async def _open_episode(drops: Drops, state: TaskState) -> TaskState:
    player, opening = await drops.open(state)

    async def step(action: Action) -> str:
        if state.completed:
            return "The episode is over."
        answer = await to_thread.run_sync(player.step, action)
        state.store.set(_ACTIONS, [*state.store.get(_ACTIONS, []), action])
        state.completed = answer.done
        return prompts.render(answer.observation)

    state.user_prompt.text = prompts.render(opening.observation)
    state.messages.insert(0, ChatMessageSystem(content=prompts.SYSTEM))
    state.tools = [_tool(operation, step) for operation in prompts.tools()]
    return state


def _tool(operation: prompts.Tool, step: Callable[[Action], Awaitable[str]]) -> Tool:
    # Inspect passes arguments through unconverted only to a parameter of this name and type.
    async def call(**kwargs: Any) -> str:
        return await step({**kwargs, "op": operation.name})

    # Inspect refuses a parameter that has no description.
    fields = {
        name: {"description": name, **field} for name, field in operation.parameters["properties"].items()
    }
    parameters = ToolParams.model_validate({**operation.parameters, "properties": fields})
    # A reply is already cut to size, and says what it left out.
    return ToolDef(call, operation.name, operation.description, parameters, max_output=0).as_tool()
