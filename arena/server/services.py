"""The parts of a worker, put together."""

from starlette.requests import HTTPConnection

from arena.drops.drop import Drop
from arena.server.boards import Boards
from arena.server.cache import Cache
from arena.server.contest import Contest
from arena.server.director import Director
from arena.server.grader import Baselines
from arena.server.practice import Practice
from arena.server.records import Records
from arena.server.seats import Seat
from arena.server.sessions import Sessions
from arena.server.settings import Settings
from arena.server.shared import SharedSessions
from arena.server.uploads import ServedCatalogue
from arena.store.connection import Connection
from arena.store.feed import Feeds
from arena.store.logs import Logs
from arena.store.sessions import SessionStore
from arena.store.tournaments import Tournaments
from arena.store.uploads import UploadStore
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset

_CACHED_CELLS = 500_000


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.redis = Connection(settings.redis_url)
        self.catalogue = ServedCatalogue(settings.task_folders, UploadStore(self.redis))
        logs = Logs(self.redis, settings.practice_lifetime_s)
        drops: Cache[Drop] = Cache(_CACHED_CELLS, lambda drop: drop.size)
        self.tournaments = Tournaments(self.redis)
        self.feeds = Feeds(self.redis)
        self.records = Records(self.tournaments, logs, drops)
        self.boards = Boards(self.records)
        self.director = Director(self.records, self.boards)
        self.practice = Practice(logs, self.catalogue, drops, settings.default_task)
        self.contest = Contest(self.records, self.director)
        names = SessionStore(self.redis, settings.practice_lifetime_s)
        self.sessions = Sessions(names, self.resume, single_user=settings.single_user)
        self.shared = SharedSessions(names, self.practice, self.sessions)
        self.baselines = Baselines(self.practice)

    async def seat(self, reset: Reset) -> Seat:
        """The episode that a reset asks for."""
        if reset.fork is not None:
            return await self.practice.fork(reset.fork, reset.at, reset.episode_id)
        key = reset.resume if isinstance(reset.resume, str) else reset.episode_key
        if key is not None and reset.resume is not False:
            return await self.resume(key)
        if reset.resume:
            raise ArenaError("To resume, send the `episode_key` from the episode's observations.")
        if reset.tournament is not None or reset.token is not None:
            return await self.contest.enter(reset)
        return await self.practice.begin(reset)

    async def resume(self, episode_key: str) -> Seat:
        return await (self.contest if episode_key.startswith("t.") else self.practice).resume(episode_key)


def services(connection: HTTPConnection) -> Services:
    found: Services = connection.app.state.services
    return found
