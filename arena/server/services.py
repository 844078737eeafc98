"""The parts of a worker, wired together."""

from starlette.requests import HTTPConnection

from arena.drops.drop import Drop
from arena.episode.replay import Playback
from arena.server.hosted.dispatch import Dispatcher
from arena.server.hosted.views import RunViews
from arena.server.limits.limiter import Limiter
from arena.server.limits.memory import drop_bytes, playback_bytes
from arena.server.limits.storage import StorageBudgets
from arena.server.play.catalogue import ServedCatalogue
from arena.server.play.episodes import Episodes
from arena.server.play.grading import Baselines
from arena.server.play.practice import Practice
from arena.server.play.sessions import Sessions
from arena.server.play.shared_sessions import SharedSessions
from arena.server.play.tournament import TournamentPlay
from arena.server.runtime.cache import Cache
from arena.server.settings import MIB, Settings
from arena.server.tournaments.director import Director
from arena.server.tournaments.entrants import Entrants
from arena.server.tournaments.head_to_head import Comparisons
from arena.server.tournaments.housekeeping import Housekeeping
from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.run_queue import RunQueuer
from arena.server.tournaments.series import SeriesService
from arena.server.tournaments.standings import Boards
from arena.store.deletion import Deletions
from arena.store.episodes import EpisodeStore
from arena.store.feed import Feeds
from arena.store.ledger import Ledger
from arena.store.logs import Logs
from arena.store.programs import ProgramStore, RunnerTokenStore
from arena.store.redis.client import Connection
from arena.store.runs import RunStore
from arena.store.series import SeriesStore
from arena.store.sessions import SessionStore
from arena.store.tournaments import Tournaments
from arena.store.uploads import UploadStore


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limiter = Limiter(settings.limits)
        self.redis = Connection(settings.redis_url, settings.clock, settings.data_dir)
        self.catalogue = ServedCatalogue(settings.task_folders, UploadStore(self.redis), self.limiter.pool)
        logs = Logs(self.redis, settings.practice_lifetime_s)
        self.budgets = StorageBudgets(Ledger(self.redis, settings.practice_lifetime_s), settings.limits)
        cache_bytes = settings.limits.cache_mib * MIB
        drops: Cache[Drop] = Cache(cache_bytes, drop_bytes, "drops")
        self.playbacks: Cache[Playback] = Cache(cache_bytes, playback_bytes, "replays")

        self.tournaments = Tournaments(self.redis)
        self.feeds = Feeds(self.redis)
        self.repository = TournamentRepository(
            self.tournaments, EpisodeStore(self.redis), logs, RunStore(self.redis), drops
        )
        self.programs = ProgramStore(self.redis)
        self.run_queuer = RunQueuer(self.repository, self.programs)
        self.boards = Boards(self.repository, self.limiter.pool)
        self.comparisons = Comparisons(self.limiter.pool)
        self.director = Director(self.repository, self.boards, self.run_queuer)
        self.series = SeriesService(SeriesStore(self.redis), self.repository, self.boards, self.director)
        self.entrants = Entrants(self.tournaments, self.director, self.series)

        practice = Practice(settings, self.limiter, logs, self.budgets, self.catalogue, drops)
        self.tournament_play = TournamentPlay(self.repository, self.director, self.budgets)
        self.episodes = Episodes(self.limiter, practice, self.tournament_play)
        session_store = SessionStore(self.redis, settings.practice_lifetime_s)
        self.sessions = Sessions(
            session_store, self.episodes, self.budgets, cache_bytes, single_user=settings.single_user
        )
        self.shared = SharedSessions(session_store, practice, self.sessions)
        self.baselines = Baselines(practice)

        self.runner_tokens = RunnerTokenStore(self.redis)
        self.run_views = RunViews(self.repository, self.programs)
        self.dispatcher = Dispatcher(
            self.repository,
            self.programs,
            self.run_queuer,
            self.director,
            self.tournament_play,
            self.episodes,
        )

        holders = self.repository, self.boards, self.series, self.sessions
        clear_caches = [self.playbacks.clear, *(each.clear_cache for each in holders)]
        self.housekeeping = Housekeeping(Deletions(self.redis), self.repository, self.series, clear_caches)


def services_of(connection: HTTPConnection) -> Services:
    services: Services = connection.app.state.services
    return services
