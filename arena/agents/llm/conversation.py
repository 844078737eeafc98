"""An episode as a chat, and the part of it that fits in a request."""

import msgspec
from msgspec import Struct

from arena.agents.llm.commands import without_thought
from arena.agents.llm.completions import THOUGHT_FIELDS
from arena.agents.llm.replies import Message, Reply
from arena.client.prompts import render
from arena.client.session import Observation
from arena.wire.observation import Action


class _Turn(Struct, frozen=True):
    """A reply and what came of it. It is kept or forgotten whole: a tool's result never loses its call."""

    reply: Reply
    actions: list[Action]
    outcomes: list[Observation]

    def messages(self, room: int) -> list[Message]:
        texts = [render(outcome, room // max(1, len(self.outcomes))) for outcome in self.outcomes]
        if not self.reply.calls:
            return [self.reply.message, *({"role": "user", "content": text} for text in texts)]
        answered = zip(self.reply.calls, texts, strict=False)
        results = ({"role": "tool", "tool_call_id": call.id, "content": text} for call, text in answered)
        return [self.reply.message, *results]

    def digest(self) -> str:
        """The steps that changed a table, so that a model does not take them again."""
        taken = zip(self.actions, self.outcomes, strict=False)
        edits = [action for action, seen in taken if seen["result"].keys() & {"changed", "dropped"}]
        return "".join(f"\n{_json(action)[:120]}" for action in edits)


class Conversation:
    """Observations reach a model through `render` alone, which leaves out the episode's key."""

    def __init__(self, opening: Observation) -> None:
        self._opening = opening
        self._turns: list[_Turn] = []

    def add(self, reply: Reply, actions: list[Action]) -> None:
        self._turns.append(_Turn(reply, actions, []))

    def observe(self, outcome: Observation) -> None:
        self._turns[-1].outcomes.append(outcome)

    def next_action(self) -> Action | None:
        """The first action of the last reply that has no outcome yet."""
        waiting = self._turns[-1].actions[len(self._turns[-1].outcomes) :] if self._turns else []
        return waiting[0] if waiting else None

    def window(self, chars: int) -> list[Message]:
        """The opening and as many of the latest turns as fit, in at most `chars` characters of text.

        The model's reasoning never displaces a turn: it gets the room that is left, but for the latest.
        """
        opening = render(self._opening, chars * 2 // 5)
        for_digest = chars // 10
        room = chars - len(opening) - for_digest
        kept: list[Message] = []
        forgotten = list(self._turns)
        while forgotten:
            messages = forgotten[-1].messages(chars // 3)
            size = sum(map(_size, messages))
            if size > room:
                break
            room -= size
            kept[:0] = messages
            forgotten.pop()
        if forgotten:
            heading = "\nEarlier steps are no longer shown. The latest that changed a table:"
            opening += heading + "".join(turn.digest() for turn in forgotten)[len(heading) - for_digest :]
        if forgotten and not kept:
            opening += f"\n{render(forgotten[-1].outcomes[-1], chars // 3)}"
        return [{"role": "user", "content": opening}, *_with_thoughts_within(kept, room)]

    def whole(self, chars: int) -> list[Message]:
        """Every message, each as a window of `chars` first showed it."""
        turns = (message for turn in self._turns for message in turn.messages(chars // 3))
        return [{"role": "user", "content": render(self._opening, chars * 2 // 5)}, *turns]


def _size(message: Message) -> int:
    """In characters, without the model's reasoning."""
    size = len(without_thought(message["content"] or "")) if _is_reply(message) else len(message["content"])
    return size + len(_json(message.get("tool_calls", "")))


def _with_thoughts_within(messages: list[Message], room: int) -> list[Message]:
    """The latest reply keeps its reasoning, and earlier ones keep theirs while it fits in `room`."""
    # DeepSeek refuses a history in which any reply lacks this field, and sometimes leaves it out itself.
    required = {"reasoning_content": ""} if any("reasoning_content" in each for each in messages) else {}
    places = [place for place, message in enumerate(messages) if _is_reply(message)]
    fitted = list(messages)
    for place in reversed(places):
        whole = required | messages[place]
        brief = _without_thoughts(whole)
        if place != places[-1]:
            room -= len(_json(whole)) - len(_json(brief))
        fitted[place] = whole if room >= 0 else brief
    return fitted


def _without_thoughts(reply: Message) -> Message:
    """Reasoning as text is emptied. Other forms are signed, and must go back as they came."""
    brief = dict(reply)
    for name in THOUGHT_FIELDS:
        if isinstance(reply.get(name), str):
            brief[name] = ""
    if reply["content"]:
        brief["content"] = without_thought(reply["content"]) or "…"
    return brief


def _is_reply(message: Message) -> bool:
    return bool(message["role"] == "assistant")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
