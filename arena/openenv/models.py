"""OpenEnv's action, observation and state, with the fields of the wire types."""

from msgspec import Struct
from openenv.core.env_server.types import Action, Observation, State  # type: ignore[import-untyped]

from arena.episode.profiles import PROFILES
from arena.episode.profiles.schemas import action_types, observation_types
from arena.openenv.deriving import merged_model
from arena.wire import frames
from arena.wire.http import Envelope

_ACTIONS: list[type[Struct]] = [*action_types(PROFILES.values()), Envelope]

CleanArenaAction = merged_model(
    "CleanArenaAction", Action, _ACTIONS, "An action in any dialect. Only the fields that you set are sent."
)
CleanArenaObservation = merged_model(
    "CleanArenaObservation",
    Observation,
    observation_types(PROFILES.values()),
    "An observation in any profile. The fields of the other profiles are None.",
)
CleanArenaState = merged_model("CleanArenaState", State, [frames.State], "Where an episode stands.")
