"""OpenEnv's task lists: the drops of each split, as the arguments of the resets that deal them."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.episode.splits import SPLITS, seeds_of, splittable
from arena.server.api.bodies import read_body, respond
from arena.server.services import services
from arena.wire.errors import ArenaError, quoted, unknown
from arena.wire.openenv import (
    ENVIRONMENT,
    IndexSpec,
    Listing,
    ListingCount,
    Listings,
    OneListing,
    RangeSpec,
    Split,
    SplitSpec,
)

# Clients fetch a whole list at once, so it holds only the first seeds of its split.
_LISTED_SEEDS = {"train": 1000, "test": 100}


class _TaskList:
    """Seed by seed, so that any run of it covers the tasks evenly."""

    def __init__(self, request: Request, split: str) -> None:
        _require_environment(request)
        self._seeds = seeds_of(split)[: _LISTED_SEEDS[split]]
        self._tasks = sorted(task.id for task in splittable(services(request).catalogue.from_folders))
        self.indices = range(len(self._seeds) * len(self._tasks))

    def at(self, index: int) -> Listing:
        seed, task = divmod(index, len(self._tasks))
        return Listing(self._tasks[task], self._seeds[seed])


async def environments(request: Request) -> Response:
    return respond([ENVIRONMENT])


async def splits(request: Request) -> Response:
    _require_environment(request)
    return respond([Split(name, name) for name in SPLITS])


async def count(request: Request) -> Response:
    spec = await read_body(request, SplitSpec)
    return respond(ListingCount(len(_TaskList(request, spec.split).indices)))


async def one(request: Request) -> Response:
    spec = await read_body(request, IndexSpec)
    listed = _TaskList(request, spec.split)
    if spec.index not in listed.indices:
        raise ArenaError(f"`index` runs from 0 to {listed.indices[-1]} here, not {quoted(spec.index)}.")
    return respond(OneListing(listed.at(spec.index)))


async def many(request: Request) -> Response:
    spec = await read_body(request, RangeSpec)
    listed = _TaskList(request, spec.split)
    return respond(Listings(list(map(listed.at, listed.indices[spec.start : spec.stop])), ENVIRONMENT))


def _require_environment(request: Request) -> None:
    name = request.path_params["env"]
    if name.lower() != ENVIRONMENT:
        raise ArenaError(unknown("environment", name, [ENVIRONMENT]), "NOT_FOUND")


ROUTES = [
    Route("/list_environments", environments),
    Route("/{env}/splits", splits),
    Route("/{env}/tasks", many, methods=["POST"]),
    Route("/{env}/num_tasks", count, methods=["POST"]),
    Route("/{env}/task", one, methods=["POST"]),
    Route("/{env}/task_range", many, methods=["POST"]),
]
