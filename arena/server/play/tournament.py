"""Tournament episodes: letting entrants in to them, and storing their steps."""

import asyncio
import hmac
import re

from msgspec import Struct
from msgspec.structs import replace

from arena.episode.reset import Enter
from arena.episode.state import Episode, Identity
from arena.server.limits.caller import RequestContext, new_connection_id
from arena.server.limits.threads import replay_entries
from arena.server.play.live_episode import LiveEpisode, no_episode
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository, result_of
from arena.store import keys
from arena.store.logs import Verdict, Writer
from arena.store.sessions import SessionUse
from arena.store.tournaments import Look
from arena.tournament.plan import Plan, Slot
from arena.tournament.state import Entrant, State
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress
from arena.wire.records import Entry

# The tournament, the entrant, the round, the drop and a signature.
EPISODE_KEY = re.compile(r"t\.([0-9a-f]{12})\.([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})\.[0-9a-f]{32}")


def is_tournament_key(episode_key: str) -> bool:
    return episode_key.startswith("t.")


class TournamentLog(Struct, frozen=True):
    """The `StepLog` of one entrant on one drop. Of several sockets, only the newest to open it may step."""

    repository: TournamentRepository
    director: Director
    plan: Plan
    entrant: Entrant
    slot: Slot

    @property
    def episode_id(self) -> str:
        return f"{self.plan.id}.{self.entrant.number}.{self.slot[0]}.{self.slot[1]}"

    @property
    def episode_key(self) -> str:
        """Says where the episode is, and is signed with a secret that changes with the entrant's token."""
        signature = hmac.digest(self.entrant.token_hash.encode(), self.episode_id.encode(), "sha256")
        return f"t.{self.episode_id}.{signature[:16].hex()}"

    async def append(
        self, caller: RequestContext, live: LiveEpisode, entry: Entry | None, session: SessionUse | None
    ) -> Verdict:
        """With no `entry`, this creates the log. Raises `ArenaError` if the round is paused."""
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
        )
        result = None
        if episode.done:
            result = await result_of(caller, episode, self.entrant.number, self.slot)
        writer = Writer(self.plan.id, self.entrant, _connection_of(caller, live), place.deadline)
        verdict = await self.repository.logs.append_tournament(writer, progress, entry, result, session)
        if verdict == "completed":
            await self.director.advance(self.plan.id)
        if verdict == "closed":
            look = await self.repository.store.look(self.plan.id)
            if look.state.is_paused(place.round):
                raise _paused(place.round)
        return verdict

    async def catch_up(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        store, number = self.repository.store, self.entrant.number
        look, entrant = await asyncio.gather(store.look(self.plan.id), store.entrant(self.plan.id, number))
        entries = await self.repository.entries(self.plan, number, self.slot, live.episode.step_count)
        if entrant is None:
            raise no_episode()
        _require_eligible(entrant, self.entrant.token_hash, look.state)
        if entries is None:
            episode = await self.repository.episode(caller, self.plan, number, self.slot)
        else:
            episode = await replay_entries(caller, live.episode, entries)
        if episode is None:
            raise no_episode()
        live = await self.live_episode(caller, episode, look)
        connection = _connection_of(caller, live)
        if connection is not None and not live.episode.done:
            await self._require_holder(connection, others_stepped=entries != [])
        return live

    async def claim(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        """Take the episode from any older connection, and only then read how far that had come."""
        await self._hold(caller.connection_id or new_connection_id())
        caller.claimed_episode = live.identity.id
        return await self.catch_up(caller, live)

    async def live_episode(self, caller: RequestContext, episode: Episode, look: Look) -> LiveEpisode:
        """`look` must be from before `episode` was read: once a round is seen closed, its logs are final."""
        round_ = self.slot[0]
        in_play = look.state.takes_steps(round_, look.now) or look.state.is_paused(round_)
        done = not in_play or (episode.last is not None and episode.last.done)
        place = self.plan.place(self.slot, 1, look.state.deadlines[round_ - 1])
        identity = Identity(self.episode_id, self.episode_key, place)
        return await LiveEpisode.of(caller, self, identity, replace(episode, done=done))

    async def _hold(self, connection: str) -> None:
        await self.repository.store.hold(self.plan.id, self.entrant.number, self.slot, connection)

    async def _require_holder(self, connection: str, *, others_stepped: bool) -> None:
        holder = await self.repository.store.holder(self.plan.id, self.entrant.number, self.slot)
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
    def __init__(self, repository: TournamentRepository, director: Director) -> None:
        self._repository = repository
        self._director = director
        self._store = repository.store

    async def enter(self, caller: RequestContext, asked: Enter) -> LiveEpisode:
        """Deal an entrant its drop, or return the episode that it has already begun on it.

        Raises `ArenaError` if the token is not valid, or the entrant has no drop to play now.
        """
        plan, entrant = await self._authenticate(asked)
        look = await self._store.look(plan.id)
        _require_eligible(entrant, keys.secret_hash(asked.token), look.state)
        slot = look.state.round, await self._choose_drop(plan, entrant, look, asked.drop)
        log = TournamentLog(self._repository, self._director, plan, entrant, slot)
        begun = await self._repository.episode(caller, plan, entrant.number, slot)
        if begun is not None:
            return await log.live_episode(caller, begun, look)
        live = await log.live_episode(caller, await self._repository.dealt(plan, slot), look)
        if await log.append(caller, live, None, None) == "closed":
            raise ArenaError(f"Round {slot[0]} has just stopped. Ask again shortly.", "NO_OPEN_DROP")
        return live

    async def resume(self, caller: RequestContext, key: str) -> LiveEpisode:
        """Rebuild the episode that `key` names. Raises `ArenaError` if it or its entrant is not valid."""
        parts = EPISODE_KEY.fullmatch(key)
        if parts is None:
            raise no_episode()
        entrant = await self._store.entrant(parts[1], int(parts[2]))
        if entrant is None:
            raise no_episode()
        plan = await self._repository.plan(parts[1])
        slot = int(parts[3]), int(parts[4])
        log = TournamentLog(self._repository, self._director, plan, entrant, slot)
        if not hmac.compare_digest(key, log.episode_key):
            raise ArenaError(
                "That key opens no episode. A new token ends the old keys; reset with the token.",
                "NO_EPISODE",
            )
        look = await self._store.look(plan.id)
        _require_eligible(entrant, entrant.token_hash, look.state)
        episode = await self._repository.episode(caller, plan, entrant.number, slot)
        if episode is None:
            raise no_episode()
        return await log.live_episode(caller, episode, look)

    async def _authenticate(self, asked: Enter) -> tuple[Plan, Entrant]:
        try:
            plan = await self._repository.plan(asked.tournament)
        except ArenaError as error:
            if error.code == "NOT_FOUND":
                raise ArenaError(error.message, "UNAUTHORIZED") from None
            raise
        entrant = await self._store.entrant_with(plan.id, asked.token)
        if entrant is None:
            raise ArenaError("That token belongs to no entrant of this tournament.", "UNAUTHORIZED")
        return plan, entrant

    async def _choose_drop(self, plan: Plan, entrant: Entrant, look: Look, wanted: int | None) -> int:
        state = look.state
        if state.has_ended:
            raise ArenaError(f"{state.in_words}.", "TOURNAMENT_OVER")
        if state.phase == "paused":
            raise _paused(state.round)
        if state.phase == "waiting":
            raise ArenaError("This tournament has not started. Ask again shortly.", "NO_OPEN_DROP")
        if not state.takes_steps(state.round, look.now):
            raise ArenaError(f"Round {state.round} is closing. Ask again shortly.", "NO_OPEN_DROP")
        drops = plan.round(state.round).drops
        if wanted is not None and wanted > drops:
            raise ArenaError(f"The drops of round {state.round} are numbered from 1 to {drops}.")
        if wanted is not None:
            return wanted
        finished = await self._store.finished_drops(plan.id, entrant.number, state.round, drops)
        if len(finished) == drops:
            raise ArenaError(
                f"You have finished round {state.round}. Ask again once it closes.", "NO_OPEN_DROP"
            )
        return min(set(range(1, drops + 1)) - finished)


def _connection_of(caller: RequestContext, live: LiveEpisode) -> str | None:
    """The socket's id if it opened this episode. Any other caller steps as a single request does."""
    return caller.connection_id if caller.claimed_episode == live.identity.id else None


def _require_eligible(entrant: Entrant, token_hash: str, state: State) -> None:
    if token_hash != entrant.token_hash:
        raise ArenaError("The host has replaced this token. Play on with the new one.", "UNAUTHORIZED")
    if entrant.name in state.disqualified:
        raise ArenaError("The host has disqualified this entrant.", "UNAUTHORIZED")


def _paused(round_: int) -> ArenaError:
    return ArenaError(
        f"Round {round_} is paused, and its clock has stopped. Send the same request again shortly.",
        "NO_OPEN_DROP",
    )
