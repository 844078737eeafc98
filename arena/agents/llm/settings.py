"""Which model to ask, where, and within what limits."""

import os
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from arena.wire.errors import ArenaError, quoted

# These change how long an answer is waited for, and never the answer.
_PATIENCE = ("timeout", "retries")
# The agent writes these parts of a request, and could not read a streamed reply.
_OUR_PARAMETERS = ("model", "messages", "tools", "stream")
_ENDPOINT = ("base_url", "model", "api_key")


def key_in_environment() -> str | None:
    return _variable("OPENAI_API_KEY") or _variable("HF_TOKEN")


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """There is no default address: tables and keys go only where the user has said.

    `parameters` are added to the body of every request as they are, and are recorded with the results.
    """

    base_url: str = field(repr=False)
    model: str
    api_key: str | None = field(default=None, repr=False)
    mode: Literal["auto", "tools", "text"] = "auto"
    context_chars: Annotated[int, Meta(ge=2000)] = 48_000
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    max_calls: Annotated[int, Meta(ge=1)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300
    retries: Annotated[int, Meta(ge=0)] = 10
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not _is_address(self.base_url):
            raise ArenaError("API_BASE_URL must be an address such as http://localhost:8080/v1.")
        # The HTTP library would refuse such a header with a message that quotes it.
        if not all("!" <= character <= "~" for character in self.api_key or ""):
            raise ArenaError("The API key holds a space or a character that is not ASCII. Copy it again.")
        for name in _OUR_PARAMETERS:
            if name in self.parameters:
                raise ArenaError(f"ARENA_LLM_PARAMETERS cannot set {name!r}: the agent decides that itself.")

    @classmethod
    def from_environment(cls, model: str | None = None) -> Self:
        """Each limit comes from `ARENA_LLM_` and its name in capitals."""
        base_url = _variable("API_BASE_URL") or _variable("OPENAI_BASE_URL")
        if base_url is None:
            raise ArenaError("Set API_BASE_URL to the model's endpoint, such as http://localhost:8080/v1.")
        if not (model := model or _variable("MODEL_NAME")):
            raise ArenaError("Name the model: write llm:MODEL or hybrid:MODEL, or set MODEL_NAME.")
        limits = {}
        for limit in fields(cls):
            name = f"ARENA_LLM_{limit.name.upper()}"
            if limit.name not in _ENDPOINT and (text := _variable(name)):
                try:
                    value = msgspec.json.decode(text) if limit.name == "parameters" else text
                    limits[limit.name] = msgspec.convert(value, limit.type, strict=False)
                except msgspec.DecodeError as error:
                    hint = "Choose from: auto, tools, text" if limit.name == "mode" else error
                    raise ArenaError(f"{name} cannot be {quoted(text)}. {hint}.") from None
        return cls(base_url=base_url, model=model, api_key=key_in_environment(), **limits)

    @property
    def address(self) -> str:
        """`base_url` without the parts that may hold a secret."""
        parts = urlsplit(self.base_url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    def published(self) -> dict[str, str]:
        """All that bears on a score, and nothing secret."""
        shown = {name: value for name, value in vars(self).items() if name not in _PATIENCE}
        shown |= {"base_url": self.address, "api_key": None, "parameters": None}
        if self.parameters:
            shown["parameters"] = msgspec.json.encode(self.parameters, order="sorted").decode()
        return {name: str(value) for name, value in shown.items() if value is not None}


def _variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
