"""An agent's episodes as chats, for a supervised start. They are played through the trainer's own class."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct

from arena.client.loops import Agent
from arena.trl.data import Row
from arena.trl.environment import Environment
from arena.trl.methods import as_trainer_shows
from arena.wire.errors import ArenaError, quoted

Message = dict[str, Any]


class Chat(Struct, frozen=True):
    messages: list[Message]
    tools: list[dict[str, Any]]
    task: str
    seed: int
    score: float


def play_chat(agent: Agent, environment: Environment, row: Row) -> Chat:
    *before, last = row["prompt"]
    messages = [*before, last | {"content": last["content"] + environment.reset(**row)}]
    act = agent() if isinstance(agent, type) else agent
    while not environment.latest.done:
        name, arguments = _call(act(environment.latest.observation), environment)
        call = {"type": "function", "function": {"name": name, "arguments": arguments}}
        messages += [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "name": name, "content": getattr(environment, name)(**arguments)},
        ]
    # A rollout ends at the first turn without a call, so the model has to learn to take one.
    messages.append({"role": "assistant", "content": "Done."})
    score = environment.latest.observation["grade"]["score"]
    return Chat(messages, list(map(as_trainer_shows, environment.TOOLS)), row["task"], row["seed"], score)


def write_chats(chats: Iterable[Chat], path: Path, min_score: float) -> int:
    """Write those that score at least `min_score`, and count them. A failure leaves `path` as it was."""
    kept, best = 0, 0.0
    if path.is_dir():
        raise ArenaError(f"{path} is a folder. Name a file.")
    try:
        folder = TemporaryDirectory(dir=path.parent)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
    with folder:
        draft = Path(folder.name, path.name)
        with draft.open("wb") as file:
            for chat in chats:
                best = max(best, chat.score)
                if chat.score >= min_score:
                    file.write(msgspec.json.encode(chat) + b"\n")
                    kept += 1
        if not kept:
            raise ArenaError(f"No episode scored {min_score:g} or more; the best scored {best:.3f}.")
        draft.replace(path)
    return kept


def _call(action: object, environment: Environment) -> tuple[str, dict[str, Any]]:
    names = [tool.name for tool in environment.TOOLS]
    if not isinstance(action, dict) or action.get("op") not in names:
        sent = action.get("op", action) if isinstance(action, dict) else action
        raise ArenaError(
            f"The agent sent {quoted(sent)}, but a chat takes only an `op` among {', '.join(names)}."
        )
    arguments = {field: value for field, value in action.items() if field not in ("op", "step", "metadata")}
    try:
        return action["op"], msgspec.to_builtins(arguments, enc_hook=lambda array: array.tolist())
    except (AttributeError, TypeError):
        raise ArenaError(f"The agent's {action['op']} holds a value that JSON cannot.") from None
