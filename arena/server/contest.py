"""Tournament episodes on a server."""

import hmac
import re

from msgspec import Struct
from msgspec.structs import replace

from arena.episode.episode import Episode, Identity, Place
from arena.server.director import Director, result_of
from arena.server.records import Records
from arena.server.seats import Seat, no_episode, replayed
from arena.store import keys
from arena.store.logs import Verdict
from arena.store.tournaments import Look
from arena.tournament.plan import Plan, Slot
from arena.tournament.state import Entrant
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress
from arena.wire.frames import Reset
from arena.wire.records import Entry

EPISODE_KEY = re.compile(r"t\.([0-9a-f]{12})\.([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})\.[0-9a-f]{32}")


class Contest:
    def __init__(self, records: Records, director: Director) -> None:
        self.records = records
        self.director = director
        self._store = records.store

    async def enter(self, reset: Reset) -> Seat:
        """Deal an entrant its drop, or hand back the episode that it has already begun on it."""
        plan, entrant = await self._admit(reset)
        look = await self._store.look(plan.id)
        slot = look.state.round, await self._choose_drop(plan, entrant, look, reset.drop)
        ledger = _Ledger(self, plan, entrant, slot)
        episode = await self.records.episode(plan, entrant.number, slot)
        if episode is None:
            episode = await self.records.dealt(plan, slot)
            if await ledger.append(episode, None) == "closed":
                raise ArenaError(f"Round {slot[0]} has just closed. Ask again shortly.", "NO_OPEN_DROP")
        return ledger.seat(episode, look)

    async def resume(self, key: str) -> Seat:
        parts = EPISODE_KEY.fullmatch(key)
        entrant = parts and await self._store.entrant(parts[1], int(parts[2]))
        if not parts or not entrant:
            raise no_episode()
        ledger = _Ledger(self, await self.records.plan(parts[1]), entrant, (int(parts[3]), int(parts[4])))
        if not hmac.compare_digest(key, ledger.episode_key):
            raise no_episode()
        look = await self._store.look(ledger.plan.id)
        episode = await self.records.episode(ledger.plan, entrant.number, ledger.slot)
        if episode is None:
            raise no_episode()
        return ledger.seat(episode, look)

    async def _admit(self, reset: Reset) -> tuple[Plan, Entrant]:
        if reset.tournament is None or reset.token is None:
            raise ArenaError("To play in a tournament, send both `tournament` and `token`.", "UNAUTHORIZED")
        try:
            plan = await self.records.plan(reset.tournament)
        except ArenaError as error:
            raise ArenaError(
                error.message, "UNAUTHORIZED" if error.code == "NOT_FOUND" else error.code
            ) from None
        entrant = await self._store.entrant_with(plan.id, reset.token)
        if entrant is None:
            raise ArenaError("That token belongs to no entrant of this tournament.", "UNAUTHORIZED")
        return plan, entrant

    async def _choose_drop(self, plan: Plan, entrant: Entrant, look: Look, wanted: int | None) -> int:
        state = look.state
        if state.phase == "over":
            raise ArenaError("This tournament is over.", "TOURNAMENT_OVER")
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


class _Ledger(Struct, frozen=True):
    contest: Contest
    plan: Plan
    entrant: Entrant
    slot: Slot

    @property
    def label(self) -> str:
        return f"{self.plan.id}.{self.entrant.number}.{self.slot[0]}.{self.slot[1]}"

    @property
    def episode_key(self) -> str:
        """Says where the episode is, and is signed with a secret that changes with the entrant's token."""
        signature = hmac.digest(self.entrant.token_hash.encode(), self.label.encode(), "sha256")
        return f"t.{self.label}.{signature[:16].hex()}"

    def seat(self, episode: Episode, look: Look) -> Seat:
        """`look` must be from before `episode` was read: once a round is seen closed, its logs are final."""
        round_, drop = self.slot
        is_open = look.state.takes_steps(round_, look.now)
        place = Place(round_, drop, self.plan.round(round_).drops, look.state.deadlines[round_ - 1])
        identity = Identity(self.label, self.episode_key, place)
        return Seat(self, identity, episode if is_open else replace(episode, done=True))

    async def append(self, episode: Episode, entry: Entry | None) -> Verdict:
        progress = Progress(
            name=self.entrant.name,
            round=self.slot[0],
            drop=self.slot[1],
            step_count=episode.step_count,
            max_steps=episode.drop.max_steps,
            check_score=episode.position.check_score,
            done=episode.done,
        )
        result = await result_of(episode, self.entrant.number, self.slot) if episode.done else None
        logs = self.contest.records.logs
        verdict = await logs.append_contest(self.plan.id, self.entrant.number, progress, entry, result)
        if verdict == "completed":
            await self.contest.director.advance(self.plan.id)
        return verdict

    async def refresh(self, seat: Seat) -> Seat:
        records = self.contest.records
        look = await records.store.look(self.plan.id)
        log = keys.TournamentKeys(self.plan.id).log(self.entrant.number, self.slot)
        entries = await records.logs.entries(log, seat.episode.step_count)
        if entries is None:
            return await self.contest.resume(seat.identity.key)
        return self.seat(await replayed(seat.episode, entries), look)
