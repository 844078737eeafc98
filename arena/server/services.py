"""The parts of a worker, put together."""

from starlette.requests import HTTPConnection

from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import DEFAULT_TASK
from arena.episode.replay import Playback
from arena.server.limits.limiter import Limiter
from arena.server.limits.memory import drop_bytes, playback_bytes
from arena.server.limits.quotas import visit
from arena.server.play.catalogue import ServedCatalogue
from arena.server.play.episodes import MeteredSeat, metered
from arena.server.play.grading import Baselines
from arena.server.play.practice import Practice
from arena.server.play.sessions import Sessions
from arena.server.play.shared_sessions import SharedSessions
from arena.server.play.tournament import Contest
from arena.server.runtime.cache import Cache
from arena.server.settings import MIB, Settings
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.standings import Boards
from arena.store.feed import Feeds
from arena.store.logs import Logs
from arena.store.redis.client import Connection
from arena.store.sessions import SessionStore
from arena.store.tournaments import Tournaments
from arena.store.uploads import UploadStore
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limiter = Limiter(settings)
        cache_bytes = settings.limits.cache_mib * MIB
        self.redis = Connection(settings.redis_url)
        self.catalogue = ServedCatalogue(settings.task_folders, UploadStore(self.redis))
        logs = Logs(self.redis, settings.practice_lifetime_s)
        drops: Cache[Drop] = Cache(cache_bytes, drop_bytes, "drops")
        self.playbacks: Cache[Playback] = Cache(cache_bytes, playback_bytes, "replays")
        self.tournaments = Tournaments(self.redis)
        self.feeds = Feeds(self.redis)
        self.repository = TournamentRepository(self.tournaments, logs, drops)
        self.boards = Boards(self.repository)
        self.director = Director(self.repository, self.boards)
        self.practice = Practice(
            logs, self.catalogue, drops, settings.default_task or DEFAULT_TASK, self.limiter
        )
        self.contest = Contest(self.repository, self.director)
        names = SessionStore(self.redis, settings.practice_lifetime_s)
        self.sessions = Sessions(names, self.resume, cache_bytes, single_user=settings.single_user)
        self.shared = SharedSessions(names, self.practice, self.sessions)
        self.baselines = Baselines(self.practice)

    async def seat(self, reset: Reset) -> MeteredSeat:
        """The episode that a reset asks for."""
        visit().offered = reset.practice_token or visit().offered
        if reset.fork is not None:
            seat = await self.practice.fork(reset.fork, reset.at, reset.episode_id)
        elif (key := _key_to_resume(reset)) is not None:
            return await self.resume(key)
        elif reset.resume:
            raise ArenaError("To resume, send the `episode_key` from the episode's observations.")
        elif is_contest(reset):
            with self.limiter.presenting(reset.token or ""):
                seat = await self.contest.enter(reset)
        else:
            seat = await self.practice.begin(reset)
        return await metered(seat, self.limiter)

    async def resume(self, episode_key: str) -> MeteredSeat:
        if episode_key.startswith("t."):
            with self.limiter.presenting(episode_key):
                seat = await self.contest.resume(episode_key)
        else:
            self.limiter.charge_address()
            seat = await self.practice.resume(episode_key)
        return await metered(seat, self.limiter)


def is_contest(reset: Reset) -> bool:
    """Whether a reset asks for a tournament's episode."""
    if reset.fork is not None:
        return False
    if (key := _key_to_resume(reset)) is not None:
        return key.startswith("t.")
    return reset.tournament is not None or reset.token is not None


def _key_to_resume(reset: Reset) -> str | None:
    if isinstance(reset.resume, str):
        return reset.resume
    return None if reset.resume is False else reset.episode_key


def services(connection: HTTPConnection) -> Services:
    found: Services = connection.app.state.services
    return found
