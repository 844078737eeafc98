"""The ASGI application of one worker."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from arena.server.api.errors import error_response
from arena.server.api.mcp import http as mcp
from arena.server.api.middleware import RequestMiddleware
from arena.server.api.routes import (
    feed,
    hosted_runs,
    http,
    metadata,
    pages,
    playground,
    replays,
    series,
    splits,
    tasks,
    tournament_admin,
    tournament_entrants,
    tournament_reads,
    websocket,
)
from arena.server.runtime import metrics, process
from arena.server.runtime.logs import configure_logging
from arena.server.services import Services
from arena.server.settings import Settings
from arena.wire.errors import ArenaError

_ROUTES = [
    *websocket.routes,
    *http.routes,
    *mcp.routes,
    *tournament_admin.routes,
    *tournament_entrants.routes,
    *tournament_reads.routes,
    *hosted_runs.routes,
    *series.routes,
    *replays.routes,
    *feed.routes,
    *tasks.routes,
    *metadata.routes,
    *playground.routes,
    *pages.routes,
    # Last, because its paths begin with a parameter.
    *splits.routes,
]


def create_app(settings: Settings) -> Starlette:
    return app_within(lambda: nullcontext(settings))


def app_within(preparation: Callable[[], AbstractAsyncContextManager[Settings]]) -> Starlette:
    """An application that gets its settings as it starts, from a context that lasts until it stops."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with preparation() as settings, _running(settings) as services:
            app.state.services = services
            yield

    return Starlette(
        routes=_ROUTES,
        exception_handlers=dict.fromkeys((ArenaError, HTTPException, Exception), error_response),
        middleware=[Middleware(RequestMiddleware)],
        lifespan=lifespan,
    )


@asynccontextmanager
async def _running(settings: Settings) -> AsyncIterator[Services]:
    process.raise_open_file_limit()
    if settings.log_level is not None:
        configure_logging(settings.log_level, settings.redis_url)
    metrics.WORKERS.set(1)
    services = Services(settings)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(services.redis.close)
        stack.callback(services.limiter.pool.close)
        if settings.owns_process:
            await stack.enter_async_context(process.tuned(lambda: services.limiter.connections))
        stack.push_async_callback(_cancel, asyncio.create_task(services.director.watch_deadlines()))
        stack.push_async_callback(_cancel, asyncio.create_task(services.housekeeping.run()))
        stack.push_async_callback(_cancel, asyncio.create_task(services.budgets.run()))
        yield services


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
