"""What must be in place before the first worker starts."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from arena.server.access import kept_host_token
from arena.server.running import check_redis
from arena.server.settings import Settings
from arena.store.embedded.process import embedded_redis
from arena.store.keys import secret_hash


def given_host_token() -> str:
    return os.environ.get("ARENA_HOST_TOKEN", "").strip()


@contextmanager
def prepared(
    redis: str | None, data_dir: Path, say: Callable[[str], None], **rest: Any
) -> Iterator[Settings]:
    """Settings with a host token and a Redis that answers: the embedded one, unless `redis` is a URL."""
    with ExitStack() as stack:
        url = redis or stack.enter_context(embedded_redis(data_dir, say=say))
        check_redis(url)
        token = given_host_token() or kept_host_token(data_dir)
        yield Settings(redis_url=url, host_token_hash=secret_hash(token), **rest)
