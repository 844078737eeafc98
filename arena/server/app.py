"""The ASGI application of one worker."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from arena.server.api.bodies import error_response
from arena.server.api.mcp import http as mcp
from arena.server.api.middleware import RequestMiddleware
from arena.server.api.routes import (
    feed,
    http,
    metadata,
    pages,
    replays,
    splits,
    tasks,
    tournament_admin,
    tournament_reads,
    websocket,
)
from arena.server.runtime import metrics
from arena.server.runtime.logs import configure_logging
from arena.server.runtime.process import collect_rarely, tune_process
from arena.server.services import Services
from arena.server.settings import Settings
from arena.wire.errors import ArenaError

# `splits` is last, because its paths begin with a parameter.
_ROUTED = (
    websocket,
    http,
    mcp,
    tournament_admin,
    tournament_reads,
    replays,
    feed,
    tasks,
    metadata,
    pages,
    splits,
)


def create_app(settings: Settings) -> Starlette:
    return app_within(lambda: nullcontext(settings))


def app_within(preparation: Callable[[], AbstractAsyncContextManager[Settings]]) -> Starlette:
    """An application that gets its settings as it starts, from a context that lasts until it stops."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with preparation() as settings:
            tune_process()
            if settings.log_level is not None:
                configure_logging(settings.log_level, settings.redis_url)
            metrics.WORKERS.set(1)
            services = app.state.services = Services(settings)
            chores = [
                asyncio.create_task(services.director.keep_time()),
                asyncio.create_task(collect_rarely(lambda: services.limiter.connections)),
            ]
            try:
                yield
            finally:
                for chore in chores:
                    chore.cancel()
                    with suppress(asyncio.CancelledError):
                        await chore
                await services.redis.close()

    return Starlette(
        routes=[route for module in _ROUTED for route in module.ROUTES],
        exception_handlers=dict.fromkeys((ArenaError, HTTPException, Exception), error_response),
        middleware=[Middleware(RequestMiddleware)],
        lifespan=lifespan,
    )
