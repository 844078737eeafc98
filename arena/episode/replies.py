"""What an agent is answered."""

from arena.episode.state import Episode, Identity
from arena.episode.step import Outcome
from arena.wire.frames import Reply, State
from arena.wire.observation import BaseObservation, Result


def opening_reply(episode: Episode, identity: Identity) -> Reply[BaseObservation]:
    """The answer to a reset or a resume."""
    result = Result(True, f"Resumed after step {episode.step_count}." if episode.step_count else "Dealt.")
    return Reply(episode.profile.observe(episode, identity, result, opening=True), None, episode.done)


def step_reply(episode: Episode, identity: Identity, outcome: Outcome) -> Reply[BaseObservation]:
    observation = episode.profile.observe(episode, identity, outcome.result, opening=False)
    return Reply(observation, outcome.reward, outcome.done)


def state(episode: Episode, identity: Identity) -> State:
    return State(identity.id, episode.step_count, episode.drop.max_steps, episode.drop.task, episode.done)
