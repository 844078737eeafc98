"""Every key in Redis. A user's text is never part of one.

All the keys of a tournament share a hash tag, so that one script can write to any of them on Redis Cluster.
"""

import hashlib

from arena.tournament.plan import EpisodeId, Slot

FORMAT = "arena:format"
TOURNAMENTS = "arena:tournaments"
UNFINISHED = "arena:unfinished"
SERIES = "arena:series"
# Tournaments whose deletion has begun, and a count that tells each worker when to empty its caches.
DELETING = "arena:deleting"
ERASURES = "arena:erasures"
# What the host should know of, such as lost writes. It expires.
WARNINGS = "arena:warnings"
# Names the keys that a health check declares. They are never written.
PROBE_PREFIX = "arena:probe:"
RUNNER_TOKENS = "arena:runner-tokens"
OF_PRACTICE = ("arena:shared:*", "arena:session:*", "arena:practice:*")
# What practice holds (store/ledger.py). A backup leaves it out, and a key is counted again when next written.
LEDGER = tuple(f"arena:{{ledger}}:{name}" for name in ("expiries", "records", "totals", "finished"))
# With it, every worker turns a reset's `request_id` into the same episode key, and no caller can.
REQUEST_SECRET = "arena:request-secret"


def secret_hash(secret: str) -> str:
    """What stands in for a token or an episode key. They are long and random, so a plain hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def practice_log(episode_key: str) -> str:
    return f"arena:practice:{secret_hash(episode_key)[:32]}"


def session(name: str) -> str:
    """Holds the key of the practice episode that a name such as a `session_id` stands for."""
    return f"arena:session:{secret_hash(name)[:32]}"


def shared_seed(session_id: str) -> str:
    return f"arena:shared:{secret_hash(session_id)[:32]}"


class RunKeys:
    """The hosted runs of one round."""

    def __init__(self, prefix: str) -> None:
        # A stream of the unfinished runs, and who has each until when.
        self.queue = f"{prefix}:queue"
        self.leases = f"{prefix}:leases"
        # By entrant and drop: the last attempt that was queued, and the end of the last output.
        self.queued = f"{prefix}:queued"
        self.outputs = f"{prefix}:outputs"
        # By episode: what its runner reported, and its edits until they have become steps.
        self.outcomes = f"{prefix}:outcomes"
        self.edits = f"{prefix}:edits"


class TournamentKeys:
    def __init__(self, tournament: str) -> None:
        self._prefix = f"arena:{{{tournament}}}"
        self.plan = f"{self._prefix}:plan"
        self.state = f"{self._prefix}:state"
        self.entrants = f"{self._prefix}:entrants"
        self.tokens = f"{self._prefix}:tokens"
        self.names = f"{self._prefix}:names"
        self.progress = f"{self._prefix}:progress"
        self.feed = f"{self._prefix}:feed"
        self.revisions = f"{self._prefix}:revisions"
        self.history = f"{self._prefix}:history"
        self.amendments = f"{self._prefix}:amendments"
        self.announcements = f"{self._prefix}:announcements"
        self.engines = f"{self._prefix}:engines"
        self.programs = f"{self._prefix}:programs"
        # By an entrant's name: its token's hash, whether it is disqualified, the drops that it has finished.
        self.passes = f"{self._prefix}:passes"
        self.barred = f"{self._prefix}:barred"
        self.tally = f"{self._prefix}:tally"

    def all_but_drops_and_logs(self, rounds: int) -> list[str]:
        of_a_round = self.results, self.holders, self.attempts, self.bests, self.stored
        by_round = [key(number) for number in range(1, rounds + 1) for key in of_a_round]
        for number in range(1, rounds + 1):
            by_round += vars(self.runs(number)).values()
        return [key for name, key in vars(self).items() if not name.startswith("_")] + by_round

    def pattern(self) -> str:
        """Matches every key of the tournament."""
        return f"{self._prefix}:*"

    def drop(self, slot: Slot) -> str:
        return f"{self._prefix}:drop:{slot[0]}:{slot[1]}"

    def log(self, episode: EpisodeId) -> str:
        return (
            f"{self._prefix}:log:{episode.entrant}:{episode.round}:{episode.drop}{_suffix(episode.attempt)}"
        )

    def archives(self, entrant: int) -> str:
        """By hash, the programs of one entrant."""
        return f"{self._prefix}:archives:{entrant}"

    def runs(self, round_: int) -> RunKeys:
        return RunKeys(f"{self._prefix}:runs:{round_}")

    def results(self, round_: int) -> str:
        return f"{self._prefix}:results:{round_}"

    def holders(self, round_: int) -> str:
        """The connection that each of a round's episodes was last opened on."""
        return f"{self._prefix}:holders:{round_}"

    def attempts(self, round_: int) -> str:
        """How many attempts each entrant has begun at each drop of a warm-up."""
        return f"{self._prefix}:attempts:{round_}"

    def stored(self, round_: int) -> str:
        """By an entrant's number, the bytes of its logs and results in a round."""
        return f"{self._prefix}:stored:{round_}"

    def bests(self, round_: int) -> str:
        """Each entrant's best score at each drop of a warm-up."""
        return f"{self._prefix}:bests:{round_}"


class SeriesKeys:
    def __init__(self, series: str) -> None:
        prefix = f"arena:{{series:{secret_hash(series)[:32]}}}"
        self.head = f"{prefix}:head"
        self.members = f"{prefix}:members"
        # One stamp for each change, so its length is the revision.
        self.stamps = f"{prefix}:stamps"
        # By tournament: the digests of the fixed tables' records that it has dealt.
        self.records = f"{prefix}:records"

    def every(self) -> list[str]:
        return [self.head, self.members, self.stamps, self.records]


def is_plan(key: str) -> bool:
    return key.endswith("}:plan")


def is_series_head(key: str) -> bool:
    return key.endswith("}:head")


def is_log(key: str) -> bool:
    return key.startswith("arena:practice:") or "}:log:" in key


def episode_field(entrant: int, drop: int, attempt: int = 1) -> str:
    """An episode's field in its round's results and holders. The other hashes have one for all attempts."""
    return f"{entrant}:{drop}{_suffix(attempt)}"


def _suffix(attempt: int) -> str:
    return "" if attempt == 1 else f":{attempt}"
