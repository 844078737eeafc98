"""Tournament episodes: letting entrants in to them, and storing their steps."""

import asyncio
import hmac
import re

from msgspec import Struct
from msgspec.structs import replace

from arena.episode.reset import Enter
from arena.episode.state import Episode, Identity
from arena.episode.step import step
from arena.server.limits.caller import RequestContext, new_connection_id
from arena.server.limits.log_reads import Replayed
from arena.server.limits.storage import StorageBudgets, is_exempt
from arena.server.limits.threads import run_cpu_bound
from arena.server.play.live_episode import LiveEpisode, no_episode
from arena.server.tournaments.attempts import next_due
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository, result_of
from arena.store import keys
from arena.store.logs import Verdict, Writer, encode_entry
from arena.store.sessions import SessionUse
from arena.store.tournaments import Look
from arena.tournament import attempts
from arena.tournament.plan import EpisodeId, Plan
from arena.tournament.state import Entrant, State
from arena.wire.announcements import NothingToPlay
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress

# The tournament, the entrant, the round, the drop, the attempt unless it is the first, and a signature.
EPISODE_KEY = re.compile(
    r"t\.([0-9a-f]{12})\.([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})(?:-([0-9]{1,9}))?\.[0-9a-f]{32}"
)


def is_tournament_key(episode_key: str) -> bool:
    return episode_key.startswith("t.")


class TournamentLog(Struct, frozen=True):
    """The `StepLog` of one attempt at one drop. Of several sockets, only the newest to open it may step."""

    repository: TournamentRepository
    director: Director
    budgets: StorageBudgets
    plan: Plan
    entrant: Entrant
    episode: EpisodeId

    @property
    def episode_id(self) -> str:
        episode = self.episode
        attempt = "" if episode.attempt == 1 else f"-{episode.attempt}"
        return f"{self.plan.id}.{episode.entrant}.{episode.round}.{episode.drop}{attempt}"

    @property
    def episode_key(self) -> str:
        """Says where the episode is, and is signed with a secret that changes with the entrant's token."""
        signature = hmac.digest(self.entrant.token_hash.encode(), self.episode_id.encode(), "sha256")
        return f"t.{self.episode_id}.{signature[:16].hex()}"

    async def append(
        self, caller: RequestContext, live: LiveEpisode, entry: bytes | None, session: SessionUse | None
    ) -> Verdict:
        """With no `entry`, this creates the log. Raises `ArenaError` in a pause or over a budget."""
        episode, place = live.episode, live.identity.place
        assert place is not None
        progress = Progress(
            name=self.entrant.name,
            round=place.round,
            drop=place.drop,
            step_count=episode.step_count,
            max_steps=episode.drop.max_steps,
            check_score=episode.position.check_score,
            done=episode.done,
            attempt=self.episode.attempt,
        )
        result = None
        if episode.done:
            result = await result_of(caller, episode, self.episode)
            if self.plan.round(place.round).live_scores:
                progress = replace(progress, score=result.grade.score)
        size = len(entry or b"")
        budget = await self._budget(episode, size)
        writer = Writer(self.plan, self.entrant, _connection_of(caller, live), place.deadline, budget)
        verdict = await self.repository.logs.append_tournament(writer, progress, entry, result, session)
        if verdict == "over" and budget is not None:
            raise self._over_budget(budget, size)
        if verdict == "completed":
            await self.director.advance(self.plan.id)
        if verdict == "closed":
            look = await self.repository.store.look(self.plan.id)
            if look.state.is_paused(place.round):
                raise attempts.paused(place.round)
        return verdict

    async def catch_up(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        store, number = self.repository.store, self.entrant.number
        look, entrant = await asyncio.gather(store.look(self.plan.id), store.entrant(self.plan.id, number))
        read = await self.repository.read(caller, self.plan, self.episode, live.episode.step_count)
        if entrant is None:
            raise no_episode()
        _require_eligible(entrant, self.entrant.token_hash, look.state)
        if read is None:
            episode = await self.repository.episode(caller, self.plan, self.episode)
        else:
            episode = await read.replay_on(caller, live.replayed)
        if episode is None:
            raise no_episode()
        # With the entrant as it is now, since it may have been renamed.
        live = await replace(self, entrant=entrant).live_episode(caller, episode, look)
        connection = _connection_of(caller, live)
        if connection is not None and not live.episode.done:
            await self._require_holder(connection, others_stepped=read is None or bool(read.entries))
        return live

    async def claim(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        """Take the episode from any older connection, and only then read how far that had come."""
        await self._hold(caller.connection_id or new_connection_id())
        caller.claimed_episode = live.identity.id
        return await self.catch_up(caller, live)

    async def submit(self, caller: RequestContext, look: Look) -> None:
        """End the episode as it stands, whichever connection has it. Raises `ArenaError` if that fails."""
        played = await self.repository.episode(caller, self.plan, self.episode)
        if played is None:
            raise no_episode()
        episode = played.episode
        if episode.done:
            return
        after, outcome = await run_cpu_bound(
            caller, episode.drop.size, lambda: step(episode, {"op": "submit"})
        )
        assert outcome.entry is not None
        caller.claimed_episode = None
        live = await self.live_episode(caller, Replayed(after), look)
        if await self.append(caller, live, encode_entry(outcome.entry), None) != "stored":
            raise ArenaError("The attempt in play has just changed. Ask again shortly.", "NO_OPEN_DROP")

    async def live_episode(self, caller: RequestContext, replayed: Replayed, look: Look) -> LiveEpisode:
        """`look` must be from before the log was read: once a round is seen closed, its logs are final."""
        round_, episode = self.episode.round, replayed.episode
        in_play = look.state.takes_steps(round_, look.now) or look.state.is_paused(round_)
        done = not in_play or (episode.last is not None and episode.last.done)
        place = self.plan.place(self.episode, look.state.deadlines[round_ - 1])
        identity = Identity(self.episode_id, self.episode_key, place)
        return await LiveEpisode.of(
            caller, self, identity, Replayed(replace(episode, done=done), replayed.stored)
        )

    async def _budget(self, episode: Episode, size: int) -> int | None:
        """What the entrant may hold with an entry of `size` bytes. One that can never fit is not sent."""
        spec = self.plan.round(self.episode.round)
        # A hosted run must be able to begin, or its round would wait for it for ever.
        if is_exempt(size, episode.done) or (spec.is_hand_in and size == 0):
            return None
        cells = episode.drop.size * spec.drops
        budget = await self.budgets.entrant_budget(cells, size)
        if size > budget:
            raise self._over_budget(budget, size)
        return budget

    def _over_budget(self, budget: int, size: int) -> ArenaError:
        is_hosted = self.plan.round(self.episode.round).is_hand_in
        return self.budgets.over_entrant_budget(budget, size, is_hosted=is_hosted)

    async def _hold(self, connection: str) -> None:
        await self.repository.episodes.hold(self.plan.id, self.episode, connection)

    async def _require_holder(self, connection: str, *, others_stepped: bool) -> None:
        holder = await self.repository.episodes.holder(self.plan.id, self.episode)
        if holder == connection:
            return
        if holder is not None and holder < connection and not others_stepped:
            # A reset on a broken socket can arrive after the resume that replaced it. Undo its claim.
            await self._hold(connection)
            return
        raise ArenaError(
            "A newer connection has taken over this episode. Stop here, or play another `drop`.",
            "SESSION_ERROR",
        )


class TournamentPlay:
    def __init__(self, repository: TournamentRepository, director: Director, budgets: StorageBudgets) -> None:
        self._budgets = budgets
        self._repository = repository
        self._director = director
        self._store = repository.store

    async def enter(self, caller: RequestContext, asked: Enter) -> LiveEpisode:
        """Deal an entrant its drop, or return the episode that it has already begun on it.

        Raises `ArenaError` if the token is not valid, or the entrant has no drop to play now.
        """
        plan, entrant, look = await self.authenticate(asked.tournament, asked.token)
        try:
            episode = await self._choose(caller, plan, entrant, look, asked)
        except ArenaError as refusal:
            if asked.heard is None:
                raise
            unheard = await self._store.announcements(plan.id, look.state.announcements, after=asked.heard)
            raise NothingToPlay(refusal.message, refusal.code, tuple(unheard)) from None
        return await self._open(caller, plan, entrant, episode, look)

    async def open_run(self, caller: RequestContext, plan: Plan, episode: EpisodeId) -> LiveEpisode:
        """The episode of a hosted run, for the server to step. Raises `ArenaError` if it cannot be begun."""
        entrant = await self._store.entrant(plan.id, episode.entrant)
        if entrant is None:
            raise no_episode()
        return await self._open(caller, plan, entrant, episode, await self._store.look(plan.id))

    async def resume(self, caller: RequestContext, key: str) -> LiveEpisode:
        """Rebuild the episode that `key` names. Raises `ArenaError` if it or its entrant is not valid."""
        parts = EPISODE_KEY.fullmatch(key)
        if parts is None:
            raise no_episode()
        entrant = await self._store.entrant(parts[1], int(parts[2]))
        if entrant is None:
            raise no_episode()
        plan = await self._repository.plan(parts[1])
        named = EpisodeId(int(parts[3]), int(parts[4]), entrant.number, int(parts[5] or 1))
        log = TournamentLog(self._repository, self._director, self._budgets, plan, entrant, named)
        if not hmac.compare_digest(key, log.episode_key):
            raise ArenaError(
                "That key opens no episode. A new token ends the old keys; reset with the token.",
                "NO_EPISODE",
            )
        look = await self._store.look(plan.id)
        _require_eligible(entrant, entrant.token_hash, look.state)
        episode = await self._repository.episode(caller, plan, named)
        # An entrant can work out the key of a hosted run from its token, and must not see that drop.
        if episode is None or plan.round(named.round).is_hand_in:
            raise no_episode()
        return await log.live_episode(caller, episode, look)

    async def authenticate(self, tournament: str, token: str) -> tuple[Plan, Entrant, Look]:
        """Raises `ArenaError` with `UNAUTHORIZED` unless the token is that of an entrant who may play."""
        try:
            plan = await self._repository.plan(tournament)
        except ArenaError as error:
            if error.code == "NOT_FOUND":
                raise ArenaError(error.message, "UNAUTHORIZED") from None
            raise
        entrant = await self._store.entrant_with(plan.id, token)
        if entrant is None:
            raise ArenaError("That token belongs to no entrant of this tournament.", "UNAUTHORIZED")
        look = await self._store.look(plan.id)
        _require_eligible(entrant, keys.secret_hash(token), look.state)
        return plan, entrant, look

    async def _open(
        self, caller: RequestContext, plan: Plan, entrant: Entrant, episode: EpisodeId, look: Look
    ) -> LiveEpisode:
        log = TournamentLog(self._repository, self._director, self._budgets, plan, entrant, episode)
        begun = await self._repository.episode(caller, plan, episode)
        if begun is not None:
            return await log.live_episode(caller, begun, look)
        dealt = await self._repository.dealt(plan, episode.slot)
        live = await log.live_episode(caller, Replayed(dealt), look)
        if await log.append(caller, live, None, None) != "stored":
            raise ArenaError("The tournament has just changed. Ask again shortly.", "NO_OPEN_DROP")
        return live

    async def _choose(
        self, caller: RequestContext, plan: Plan, entrant: Entrant, look: Look, asked: Enter
    ) -> EpisodeId:
        """The episode that a reset is for. Before a new attempt, one that is in play is submitted."""
        attempts.require_open_round(look.state, look.now)
        store, round_ = self._repository.episodes, look.state.round
        begun = await store.progress(plan, entrant.number, round_)
        if not asked.again:
            choice = attempts.current_attempt(plan, round_, asked.drop, begun)
            return EpisodeId(round_, choice.drop, entrant.number, choice.attempt)
        used = {drop: each.attempt for drop, each in begun.items()}
        due = await next_due(store, plan, round_, entrant.number, used, look.now)
        choice = attempts.next_attempt(plan, look.state, asked.drop, begun, due)
        episode = EpisodeId(round_, choice.drop, entrant.number, choice.attempt)
        latest = begun.get(choice.drop)
        if latest is not None and latest.attempt < choice.attempt and not latest.done:
            abandoned = replace(episode, attempt=latest.attempt)
            await TournamentLog(
                self._repository, self._director, self._budgets, plan, entrant, abandoned
            ).submit(caller, look)
        return episode


def _connection_of(caller: RequestContext, live: LiveEpisode) -> str | None:
    """The socket's id if it opened this episode. Any other caller steps as a single request does."""
    return caller.connection_id if caller.claimed_episode == live.identity.id else None


def _require_eligible(entrant: Entrant, token_hash: str, state: State) -> None:
    if token_hash != entrant.token_hash:
        raise ArenaError("The host has replaced this token. Play on with the new one.", "UNAUTHORIZED")
    if entrant.name in state.disqualified:
        reason = "" if entrant.reason is None else f" The reason: {entrant.reason}"
        raise ArenaError(f"The host has disqualified this entrant.{reason}", "UNAUTHORIZED")
