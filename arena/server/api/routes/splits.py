"""OpenEnv's task lists: the drops of each split, as the arguments of the resets that deal them."""

from arena.episode.splits import SPLITS, seeds_of, splittable
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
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

    def __init__(self, call: Call, split: str) -> None:
        _require_environment(call)
        self._seeds = seeds_of(split)[: _LISTED_SEEDS[split]]
        self._tasks = sorted(task.id for task in splittable(call.services.catalogue.from_folders))
        self.indices = range(len(self._seeds) * len(self._tasks))

    def at(self, index: int) -> Listing:
        seed, task = divmod(index, len(self._tasks))
        return Listing(self._tasks[task], self._seeds[seed])


routes = Routes()


@routes.add("GET /list_environments", "The names that `env` may have", access="anyone")
async def environments(call: Call) -> list[str]:
    return [ENVIRONMENT]


@routes.add("GET /{env}/splits", "The splits", access="anyone")
async def splits(call: Call) -> list[Split]:
    _require_environment(call)
    return [Split(name, name) for name in SPLITS]


@routes.add("POST /{env}/num_tasks", "How many drops a split lists", access="anyone")
async def count(call: Call, body: SplitSpec) -> ListingCount:
    return ListingCount(len(_TaskList(call, body.split).indices))


@routes.add("POST /{env}/task", "One of a split's drops", access="anyone")
async def one(call: Call, body: IndexSpec) -> OneListing:
    listed = _TaskList(call, body.split)
    if body.index not in listed.indices:
        raise ArenaError(f"`index` runs from 0 to {listed.indices[-1]} here, not {quoted(body.index)}.")
    return OneListing(listed.at(body.index))


@routes.add("POST /{env}/tasks", "A split's drops", access="anyone")
@routes.add("POST /{env}/task_range", "Some of a split's drops", access="anyone")
async def many(call: Call, body: RangeSpec) -> Listings:
    listed = _TaskList(call, body.split)
    return Listings(list(map(listed.at, listed.indices[body.start : body.stop])), ENVIRONMENT)


def _require_environment(call: Call) -> None:
    name = call.request.path_params["env"]
    if name.lower() != ENVIRONMENT:
        raise ArenaError(unknown("environment", name, [ENVIRONMENT]), "NOT_FOUND")
