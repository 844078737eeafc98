"""The rules of `/ws` for a player, with no sockets: number each step; after a failure, resume and resend."""

import os
import secrets
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from arena.client.io_requests import Exchange, Pause, RetryableFailure, Script
from arena.client.retry import LONGEST_POLL, PASSING, Retries, delays
from arena.wire.announcements import NothingToPlay
from arena.wire.errors import ArenaError
from arena.wire.frames import LARGEST_MESSAGE, TOO_LARGE, ErrorFrame, ObservationFrame, State, StateFrame
from arena.wire.observation import Action

Observation = dict[str, Any]
_Answer = ObservationFrame[Observation] | StateFrame
_FrameT = TypeVar("_FrameT")

_DECODER: msgspec.json.Decoder[_Answer | ErrorFrame] = msgspec.json.Decoder(_Answer | ErrorFrame)
_NO_EPISODE = "There is no episode yet. Call reset() first."
_NOT_AN_ARENA = "The server's reply is not one that an arena gives. Check the URL."


class StepResult(Struct, frozen=True):
    """The answer to a reset or a step. `reward` is None after a reset."""

    observation: Observation
    reward: float | None
    done: bool

    def __repr__(self) -> str:
        """Leaves out the observation, which holds the episode's secret key."""
        return f"StepResult(observation={{...}}, reward={self.reward}, done={self.done})"


class Session:
    """One player's place in one episode at a time. Its scripts raise `ArenaError` for a refusal."""

    def __init__(self, retries: Retries) -> None:
        self._retries = retries
        self._key: str | None = None
        self._step_count = 0
        self._attached = False
        self._latest: StepResult | None = None

    @property
    def latest(self) -> StepResult:
        """The answer to the last reset or step."""
        if self._latest is None:
            raise ArenaError(_NO_EPISODE, "NO_EPISODE")
        return self._latest

    def reset(self, **fields: object) -> Script[StepResult]:
        if not any(fields.get(name) for name in ("practice_token", "resume", "tournament")):
            fields["practice_token"] = os.environ.get("ARENA_PRACTICE_TOKEN")
        if not any(fields.get(name) for name in ("request_id", "resume", "tournament")):
            # So that sending the reset again, after a failure, deals nothing more.
            fields["request_id"] = secrets.token_hex(16)
        request = _frame("reset", {name: value for name, value in fields.items() if value is not None})
        answer = yield from self._ask(request, in_episode=False)
        return self._adopt(answer)

    def step(self, action: Action) -> Script[StepResult]:
        if not isinstance(action, Mapping):
            raise ArenaError(f'An action is a dict such as {{"op": "submit"}}, not {type(action).__name__}.')
        request, waits = _frame("step", {**action, "step": self._step_count + 1}), delays(LONGEST_POLL)
        while True:
            try:
                return self._adopt((yield from self._ask(request)))
            except ArenaError as refusal:
                # To a step this means that the round is paused, which may last for any time.
                if refusal.code != "NO_OPEN_DROP":
                    raise
            yield Pause(next(waits))

    def state(self) -> Script[State]:
        answer = yield from self._ask(b'{"type":"state"}')
        return _expect(answer, StateFrame).data

    def detach(self) -> None:
        """Note that the shell has hung up. The next request resumes the episode first."""
        self._attached = False

    def _adopt(self, answer: _Answer) -> StepResult:
        reply = _expect(answer, ObservationFrame).data
        try:
            self._key, self._step_count = reply.observation["episode_key"], reply.observation["step_count"]
        except KeyError:
            raise ArenaError(_NOT_AN_ARENA) from None
        self._latest = StepResult(reply.observation, reply.reward, reply.done)
        return self._latest

    def _ask(self, request: bytes, *, in_episode: bool = True) -> Script[_Answer]:
        if in_episode and self._key is None:
            raise ArenaError(_NO_EPISODE, "NO_EPISODE")
        self._retries.start_afresh()
        while True:
            answer = yield from self._attempt(request, in_episode)
            if not isinstance(answer, RetryableFailure):
                return answer
            yield Pause(self._retries.delay_after(answer), hang_up=True)

    def _attempt(self, request: bytes, in_episode: bool) -> Script[_Answer | RetryableFailure]:
        if in_episode and not self._attached:
            # Its step count is not adopted: if the lost step was applied, the resend must be its repeat.
            resumed = yield from self._exchange(_frame("reset", {"resume": self._key}))
            if isinstance(resumed, RetryableFailure):
                return resumed
        return (yield from self._exchange(request))

    def _exchange(self, request: bytes) -> Script[_Answer | RetryableFailure]:
        was_attached = self._attached
        # Only an answer proves which episode the connection holds; an interrupt may come before one.
        self._attached = False
        reply: bytes | str | RetryableFailure = yield Exchange(request)
        if isinstance(reply, RetryableFailure):
            return reply
        try:
            answer = _DECODER.decode(reply)
        except msgspec.DecodeError:
            raise ArenaError(_NOT_AN_ARENA) from None
        self._retries.reached = True
        if not isinstance(answer, ErrorFrame):
            self._attached = True
            return answer
        # Resuming during a pause, or after a takeover, could take the episode from a newer connection.
        self._attached = was_attached and answer.data.code == "NO_OPEN_DROP"
        if answer.data.code == "SESSION_ERROR":
            self._key = None
        if answer.data.code in PASSING:
            return RetryableFailure(answer.data.message, answer.data.code)
        if answer.data.announcements:
            raise NothingToPlay(answer.data.message, answer.data.code, answer.data.announcements)
        raise ArenaError(answer.data.message, answer.data.code)


def _expect(answer: object, kind: type[_FrameT]) -> _FrameT:
    if not isinstance(answer, kind):
        raise ArenaError(_NOT_AN_ARENA)
    return answer


def _frame(kind: str, data: Mapping[str, object]) -> bytes:
    try:
        frame = msgspec.json.encode({"type": kind, "data": data}, enc_hook=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise ArenaError(f"This {kind} cannot be sent as JSON: {error}.") from None
    # The server hangs up on it while it is still being sent, and the reason is often lost with the line.
    if len(frame) > LARGEST_MESSAGE:
        raise ArenaError(TOO_LARGE)
    return frame


def _plain(value: Any) -> object:
    """NumPy's scalars and arrays, and pandas' series, as plain values, without importing either."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a value of type {type(value).__name__}")
