"""A worker's log: one JSON object a line on standard error, with every secret struck out."""

import logging
import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import unquote, urlsplit

import msgspec

_SECRETS = (
    r"(?:host|entrant)_[0-9a-f]{48}",
    r"\b[pt]\.[0-9a-f.]{32,}",
    r"\b(?:shared|mcp)-[0-9a-f]{24,}",
    r"\b[2-9A-Z]{4}-[2-9A-Z]{4}-[2-9A-Z]{4}\b",
    r"(?<=://)[^/\s]*(?=@)",
    r"(?<=password=)[^&\s]+",
    r"(?<=Bearer )\S+",
)


class JsonLines(logging.Formatter):
    """A record's `fields`, given as `extra`, become keys. `known` are secrets of no telling shape."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        super().__init__()
        self._secret = re.compile("|".join([*map(re.escape, filter(None, known)), *_SECRETS]))

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "worker": record.process,
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return msgspec.json.encode({key: self._safe(value) for key, value in line.items()}).decode()

    def _safe(self, value: object) -> object:
        if not isinstance(value, str):
            return value
        return self._secret.sub("[secret]", value).encode(errors="replace").decode()


def configure_logging(level: str, redis_url: str) -> None:
    """Take over the process's logging, uvicorn's included. `level` is for the arena's own lines."""
    password = urlsplit(redis_url).password or ""
    tokens = (os.environ.get(name, "").strip() for name in ("ARENA_HOST_TOKEN", "ARENA_PRACTICE_TOKEN"))
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines([password, unquote(password), *tokens]))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("arena").setLevel(level.upper())
    uvicorn = logging.getLogger("uvicorn")
    uvicorn.handlers, uvicorn.propagate = [], True
