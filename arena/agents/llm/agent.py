"""The agents that ask a language model."""

from typing import ClassVar, Literal

from arena.agents.llm import commands
from arena.agents.llm.conversation import Conversation
from arena.agents.llm.provider import Provider
from arena.agents.llm.replies import Message, Reply, TooLong, ToolsRefused, Usage
from arena.agents.llm.settings import ModelSettings
from arena.agents.rules import Rules
from arena.client.prompts import SYSTEM
from arena.client.session import Observation
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

# After so many refused steps in a row a model is lost, and asking it further only costs tokens.
_MOST_REFUSALS = 5
_LEAST_CONTEXT = 2000


class ModelAgent:
    """The model takes every step. `using(settings)` gives the class to play with."""

    provider: ClassVar[Provider]

    @classmethod
    def using(cls, settings: ModelSettings) -> "type[ModelAgent]":
        return type(cls.__name__, (cls,), {"provider": Provider(settings), "__module__": cls.__module__})

    def __init__(self) -> None:
        self.usage = Usage()
        self._settings = self.provider.settings
        self._context = self._settings.context_chars
        self._with_tools = self._settings.mode != "text"
        self._may_fall_back = self._settings.mode == "auto"
        self._conversation: Conversation | None = None
        self._refusals = 0

    @property
    def messages(self) -> list[Message]:
        """The whole chat so far, with what a bounded context has forgotten."""
        return (
            [] if self._conversation is None else [self._system(), *self._conversation.whole(self._context)]
        )

    @property
    def mode(self) -> Literal["tools", "text"]:
        """How the model is asked for actions. Under the setting `auto` it may change to text."""
        return "tools" if self._with_tools else "text"

    def __call__(self, observation: Observation) -> Action:
        if "brief" in observation:
            self._conversation, self._refusals = Conversation(observation), 0
        elif self._conversation is None:
            raise ArenaError("This agent must start from a reset or a resume, in the native profile.")
        else:
            self._conversation.observe(observation)
            self._refusals = 0 if observation["result"]["ok"] else self._refusals + 1
        while (action := self._conversation.next_action()) is None:
            if self._refusals >= _MOST_REFUSALS or self.usage.calls == self._settings.max_calls:
                return {"op": "submit"}
            self._hear(self._ask(self._conversation), self._conversation)
        return action

    def _ask(self, conversation: Conversation) -> Reply:
        while True:
            messages = [self._system(), *conversation.window(self._context)]
            try:
                return self.provider.ask(messages, commands.functions() if self._with_tools else [])
            except ToolsRefused as refusal:
                if not self._may_fall_back:
                    raise
                self._fall_back(refusal.message)
            except TooLong:
                if self._context > _LEAST_CONTEXT:
                    self._context = max(self._context // 2, _LEAST_CONTEXT)
                elif self._may_fall_back:
                    self._fall_back("The tools do not fit its context.")
                else:
                    raise

    def _hear(self, reply: Reply, conversation: Conversation) -> None:
        self.usage += reply.usage
        if reply.calls:
            self._may_fall_back = False
            conversation.add(reply, [commands.called(call) for call in reply.calls])
            return
        action = commands.written(reply)
        unfinished = reply.malformed or reply.usage.cut_off or reply.usage.filtered
        if self._may_fall_back and not unfinished:
            # Many servers drop the tools without a word. Such a model knows no operation, and is asked again.
            self._fall_back("Its first reply called no tool.")
            if action is None:
                return
        conversation.add(reply, [action or commands.mistaken(reply)])

    def _fall_back(self, reason: str) -> None:
        self._with_tools = self._may_fall_back = False
        self.provider.note_fallback(reason)

    def _system(self) -> Message:
        return {"role": "system", "content": SYSTEM if self._with_tools else commands.text_prompt()}


class Hybrid(ModelAgent):
    """`rules` goes first. Where it would submit, the model is shown the brief and the tables."""

    _rules: Rules | None = None

    def __call__(self, observation: Observation) -> Action:
        if "brief" in observation:
            self._rules, self._brief = Rules(), observation["brief"]
        if self._rules is None:
            return super().__call__(observation)
        if (action := self._rules(observation))["op"] != "submit":
            return action
        self._rules = None
        handover = {"ok": True, "message": "A program has applied the simple rules. Repair what is left."}
        return super().__call__({**observation, "brief": self._brief, "result": handover})


def provider_of(agent: object) -> Provider | None:
    """None for an agent that asks no model."""
    provider = getattr(agent, "provider", None)
    return provider if isinstance(provider, Provider) else None
