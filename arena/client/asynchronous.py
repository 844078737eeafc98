"""The asyncio client."""

import asyncio
from collections.abc import Callable
from inspect import isawaitable, iscoroutinefunction
from typing import TYPE_CHECKING, Any, Self

from websockets.asyncio.client import ClientConnection, connect

from arena.client import sockets
from arena.client.address import Address
from arena.client.io_requests import Call, Command, Exchange, Pause, RetryableFailure, Script, T
from arena.client.loops import AsyncAgent, OnAnnouncement, OnDrop, OnWait, TournamentPlay, play_episode
from arena.client.retry import PATIENCE, TIMEOUT, Retries
from arena.client.session import Session, StepResult
from arena.client.silence import SilenceLimit, receive_async
from arena.client.tables import Tables
from arena.wire.errors import ArenaError
from arena.wire.frames import Feedback, State
from arena.wire.observation import Action

if TYPE_CHECKING:
    from pandas import DataFrame

# So large a write buffer that `send` returns at once, and all the waiting is under the limit on silence.
_NEVER_WAIT = 1 << 30


class AsyncClient:
    """`Client`, for asyncio. Agents and callbacks may be async; an agent that is not runs in a thread."""

    def __init__(self, url: str, *, timeout: float = TIMEOUT, patience: float = PATIENCE) -> None:
        self._address = Address.parse(url)
        self._timeout = timeout
        self._socket: ClientConnection | None = None
        self._session = Session(Retries(self._address.http(), patience))
        self._tables = Tables(self._session)
        self._busy = False

    async def reset(
        self,
        task: str | None = None,
        *,
        seed: int | str | None = None,
        rows: int | None = None,
        profile: str | None = "native",
        feedback: Feedback | None = None,
        **fields: object,
    ) -> StepResult:
        return await self._run(
            self._session.reset(task=task, seed=seed, rows=rows, profile=profile, feedback=feedback, **fields)
        )

    async def resume(self, episode_key: str) -> StepResult:
        return await self._run(self._session.reset(resume=episode_key))

    async def step(self, action: Action) -> StepResult:
        return await self._run(self._session.step(action))

    async def state(self) -> State:
        return await self._run(self._session.state())

    async def dataframe(self, table: str | None = None) -> "DataFrame":
        return await self._run(self._tables.dataframe(table))

    async def apply(self, frame: "DataFrame", table: str | None = None) -> StepResult:
        return await self._run(self._tables.apply(frame, table))

    async def play(self, agent: AsyncAgent, task: str | None = None, **terms: Any) -> StepResult:
        return await self._run(play_episode(self._session, agent, await self.reset(task, **terms)))

    async def play_tournament(
        self,
        agent: AsyncAgent,
        tournament: str,
        token: str,
        on_drop: OnDrop | None = None,
        on_wait: OnWait | None = None,
        on_announcement: OnAnnouncement | None = None,
    ) -> list[StepResult]:
        play = TournamentPlay(self._session, agent, tournament, token, on_drop, on_wait, on_announcement)
        return await self._run(play.to_the_end())

    async def play_again(
        self, agent: AsyncAgent, tournament: str, token: str, on_drop: OnDrop | None = None
    ) -> list[StepResult]:
        return await self._run(TournamentPlay(self._session, agent, tournament, token, on_drop).again())

    async def close(self) -> None:
        socket, self._socket = self._socket, None
        self._session.detach()
        if socket is not None:
            await socket.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, script: Script[T]) -> T:
        if self._busy:
            raise ArenaError("This client is in the middle of another call. Give each task its own client.")
        self._busy = True
        try:
            outcome = None
            while True:
                outcome = await self._obey(script.send(outcome))
        except StopIteration as end:
            result: T = end.value
            return result
        finally:
            self._busy = False

    async def _obey(self, command: Command) -> object:
        match command:
            case Exchange(frame):
                return await self._exchange(frame)
            case Call(function, may_block):
                threaded = may_block and not iscoroutinefunction(function)
                result = await asyncio.to_thread(_call, function) if threaded else function()
                return await result if isawaitable(result) else result
            case Pause(seconds, hang_up):
                if hang_up:
                    await self.close()
                await asyncio.sleep(seconds)
                return None

    async def _exchange(self, frame: bytes) -> bytes | RetryableFailure:
        try:
            if self._socket is None:
                options = sockets.options(self._address, self._timeout)
                self._socket = await connect(self._address.websocket(), write_limit=_NEVER_WAIT, **options)
                self._silence = SilenceLimit(self._socket.protocol, self._timeout)
            await self._socket.send(frame, text=True)
            return await receive_async(self._socket, self._silence)
        except BaseException as failure:
            if self._socket is not None:
                self._socket.transport.abort()
                self._socket = None
            if not isinstance(failure, sockets.FAILURES):
                raise
            return sockets.retryable_failure(failure, self._address)


def _call(function: Callable[[], object]) -> object:
    try:
        return function()
    except StopIteration as error:
        # A future cannot carry this exception, and whoever awaits it would wait for ever.
        raise RuntimeError("The agent raised StopIteration.") from error
