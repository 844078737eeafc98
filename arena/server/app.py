"""The ASGI application of one worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException

from arena.server.messages import error_response
from arena.server.routes import about, feed, hosting, pages, play, replays, watching
from arena.server.services import Services
from arena.server.settings import Settings
from arena.wire.errors import ArenaError

_ROUTED = (play, hosting, watching, replays, feed, about, pages)


def create_app(settings: Settings) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        services = app.state.services = Services(settings)
        clock = asyncio.create_task(services.director.keep_time())
        try:
            yield
        finally:
            clock.cancel()
            with suppress(asyncio.CancelledError):
                await clock
            await services.redis.close()

    return Starlette(
        routes=[route for module in _ROUTED for route in module.ROUTES],
        exception_handlers=dict.fromkeys((ArenaError, HTTPException, Exception), error_response),
        lifespan=lifespan,
    )
