"""Starting a server: its port, its Redis, its host token and its workers."""

import asyncio
import errno
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import uvicorn
from msgspec.structs import replace
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from arena.server.api import uvicorn_protocols
from arena.server.app import create_app
from arena.server.settings import MIB, Settings
from arena.server.tokens import kept_host_token
from arena.store.embedded.process import embedded_redis
from arena.store.keys import secret_hash
from arena.store.redis.client import opened
from arena.wire.errors import ArenaError

logger = logging.getLogger("arena.store")

_BACKLOG = 4096
# A client that is busy generating text may not answer a ping for minutes.
_PONG_TIMEOUT_S = 900


def listen(host: str, port: int) -> socket.socket:
    """Take the port before anything else is started, so that a taken one costs nothing."""
    try:
        family, _, _, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ArenaError(
                f"Port {port} on {host} is in use. Stop what holds it, or choose another --port."
            ) from None
        raise ArenaError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    except UnicodeError:
        raise ArenaError(f"Cannot listen on {host!r}: it is not a host name or an address.") from None


def address_of(listener: socket.socket) -> str:
    """A URL that reaches the listener from this machine."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def check_redis(url: str) -> None:
    """Raise `ArenaError` now for a Redis that the workers could not use, and warn of an unsafe one."""

    async def try_it() -> None:
        async with opened(url) as redis:
            if warning := await redis.risks():
                logger.warning("%s", warning)

    asyncio.run(try_it())


def serve(settings: Settings, listener: socket.socket, workers: int) -> None:
    """Serve until a signal says to stop. The workers tune their processes, which are theirs alone."""
    config = _config(replace(settings, owns_process=True), workers)
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run([listener])


@contextmanager
def serving(settings: Settings, listener: socket.socket) -> Iterator[None]:
    """Serve from a thread for as long as the context lasts."""
    server = uvicorn.Server(_config(settings, 1))
    thread = threading.Thread(target=server.run, args=([listener],), name="arena-server")
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise ArenaError("The server did not start.", "UNAVAILABLE")
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        thread.join()


def _worker_app(settings: Settings) -> ASGIApp:
    """One of several workers drains once its parent is gone, however it went, and so frees the port."""

    def stop_after(parent: BaseProcess) -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=stop_after, args=(parent,), name="parent", daemon=True).start()
    return create_app(settings)


def _config(settings: Settings, workers: int) -> uvicorn.Config:
    return uvicorn.Config(
        partial(_worker_app if workers > 1 else create_app, settings),
        factory=True,
        workers=workers,
        loop="uvloop",
        http=uvicorn_protocols.HttpProtocol,
        ws=uvicorn_protocols.WebSocketProtocol,
        # Above the limit, so that a frame that is somewhat too large is answered and its socket stays open.
        ws_max_size=round(2 * settings.limits.message_mib * MIB),
        ws_ping_timeout=_PONG_TIMEOUT_S,
        # Compression would more than quadruple the memory of an idle socket.
        ws_per_message_deflate=False,
        backlog=_BACKLOG,
        timeout_graceful_shutdown=10,
        log_level="warning",
        access_log=False,
        server_header=False,
    )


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
        embedded_in = None if redis else data_dir.absolute()
        yield Settings(redis_url=url, data_dir=embedded_in, host_token_hash=secret_hash(token), **rest)
