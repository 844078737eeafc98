"""Asking an OpenAI-compatible endpoint, and telling its passing faults from its lasting ones."""

import re
import threading
import time
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.agents.llm.completions import MALFORMED_CALL, malformed_reply, read_completion, status_within
from arena.agents.llm.replies import Message, ProviderError, Reply, TooLong, ToolsRefused, Usage
from arena.agents.llm.settings import ModelSettings
from arena.client.retry import delays
from arena.wire.errors import ArenaError, one_line

_LONGEST_WAIT = 60.0
# `delays` is paced for an arena on the same network. Ten of these waits add up to about two minutes.
_SLOWER = 5
# Anything shorter is a placeholder such as "none", and blanking it would garble ordinary words.
_SHORTEST_SECRET = 8
# No tokenizer packs tables this tightly, so a provider that reports more has dropped part of the request.
_MOST_CHARS_PER_TOKEN = 6
_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|too long|too many tokens|max.model.len|maximum.{0,30}tokens", re.I
)
_NO_TOOLS = re.compile(r"\btools?\b|tool.(choice|call|use)|function.call", re.I)
_LASTING = {
    401: "Check OPENAI_API_KEY or HF_TOKEN.",
    402: "Check the account's credit.",
    403: "Check that the key may use this model.",
    404: "Check the model's name and API_BASE_URL, which usually ends in /v1.",
}


class _Passing(Struct, frozen=True):
    reason: str
    wait: float = 0


class Provider:
    """One model at one endpoint. Threads may share it, and `usage` is the sum of theirs."""

    def __init__(self, settings: ModelSettings) -> None:
        try:
            import openai
        except ImportError:
            raise ArenaError("This agent needs `openai`: install clean-arena with its `llm` extra.") from None
        self.settings = settings
        self.usage = Usage()
        self._counting = threading.Lock()
        self._fallback: str | None = None
        self._cap = "max_tokens"
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key or "none",
            timeout=settings.timeout,
            max_retries=0,
        )

    def ask(self, messages: list[Message], tools: list[Message]) -> Reply:
        """Raises `ProviderError` for a refusal, or once the retries are spent."""
        waits, tries = delays(_LONGEST_WAIT / _SLOWER), 1
        while isinstance(answer := self._attempt(messages, tools), _Passing):
            if tries > self.settings.retries:
                raise ProviderError(f"Provider outage: {self._who} failed {tries} times: {answer.reason}")
            time.sleep(max(answer.wait, _SLOWER * next(waits)))
            tries += 1
        if _seems_truncated(messages, answer.usage):
            answer = replace(answer, usage=replace(answer.usage, truncated=1))
        with self._counting:
            self.usage += answer.usage
        return answer

    def note_fallback(self, reason: str) -> None:
        """Remember that an episode went on in text commands, and why."""
        self._fallback = f"The model played in text commands, not tools. {reason}"

    def warnings(self) -> list[str]:
        """What whoever reads this model's scores should know of its calls so far."""
        fallback = [] if self._fallback is None else [self._fallback]
        return [*self.usage.warnings(), *fallback]

    @property
    def _who(self) -> str:
        return f"{one_line(self.settings.model)} at {self.settings.address}"

    def _attempt(self, messages: list[Message], tools: list[Message]) -> Reply | _Passing:
        import openai

        cap, settings = self._cap, self.settings
        options = {"tools": tools or None, cap: settings.max_tokens, "temperature": settings.temperature}
        request: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        request |= {"model": settings.model, "messages": messages}
        try:
            answered = self._client.chat.completions.with_raw_response.create(
                **request, extra_body=dict(settings.parameters)
            )
            response = answered.http_response
        except openai.APIConnectionError as error:
            return _Passing(one_line(self._redacted(str(error.__cause__ or "") or error.message)))
        except openai.APIStatusError as error:
            response = error.response
        # Judged out here, so that no exception that is raised has the provider's own words as its context.
        body = self._redacted(response.text)
        if response.is_success and (reply := read_completion(body)):
            return reply
        if cap == "max_tokens" and cap in request and cap in body and "max_completion_tokens" in body:
            self._cap = "max_completion_tokens"
            return self._attempt(messages, tools)
        if MALFORMED_CALL.search(body):
            return malformed_reply(Usage(calls=1, uncounted=1))
        status = response.status_code
        if response.is_success:
            status = status_within(body) or status
        wait = _seconds_in(response.headers.get("retry-after", ""))
        # OpenRouter's 402 with Retry-After means too many requests in flight, not spent credit.
        if status != 402 or wait is None:
            self._raise_unless_passing(status, body, request)
        what = "its answer is no chat completion" if status < 300 else f"status {status}"
        return _Passing(f"{what}: {_short(body)}", wait or 0)

    def _raise_unless_passing(self, status: int, body: str, request: dict[str, Any]) -> None:
        # A 401 often quotes a part of the key.
        said = "" if status == 401 else f": {_short(body)}"
        refused = f"Provider error: {self._who} refused the request with status {status}{said}."
        if status == 413 or (status in (200, 400, 422) and _TOO_LONG.search(body)):
            raise TooLong(refused)
        if "tools" in request and status in (400, 404, 422, 500, 501) and _NO_TOOLS.search(body):
            # Once tools have worked, the endpoint does take them, and the next request may do.
            if any(message["role"] == "tool" for message in request["messages"]):
                return
            if "reasoning_effort" in body:
                refused += """ Try ARENA_LLM_PARAMETERS='{"reasoning_effort": "none"}'."""
            raise ToolsRefused(refused)
        if status in _LASTING or "insufficient_quota" in body:
            raise ProviderError(f"{refused} {_LASTING.get(status, _LASTING[402])}", lasting=True)
        if 300 <= status < 500 and status not in (408, 409, 429):
            raise ProviderError(refused)

    def _redacted(self, text: str) -> str:
        key = self.settings.api_key or ""
        return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text


def _seems_truncated(messages: list[Message], usage: Usage) -> bool:
    """Ollama drops the start of a request that is over its context length, and reports no error."""
    chars = sum(len(message["content"] or "") for message in messages)
    return not usage.uncounted and chars > usage.input_tokens * _MOST_CHARS_PER_TOKEN


def _seconds_in(retry_after: str) -> float | None:
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return None
    return min(float(retry_after), _LONGEST_WAIT)


def _short(body: str) -> str:
    return one_line(" ".join(body.split()), 200)
