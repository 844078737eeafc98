"""OpenEnv's client, with our types."""

from typing import Any

from openenv.core.client_types import StepResult  # type: ignore[import-untyped]
from openenv.core.env_client import EnvClient  # type: ignore[import-untyped]

from arena.openenv.models import CleanArenaAction, CleanArenaObservation, CleanArenaState

__all__ = ["CleanArenaAction", "CleanArenaEnv", "CleanArenaObservation", "CleanArenaState"]


class CleanArenaEnv(EnvClient):  # type: ignore[misc]
    """Takes a `CleanArenaAction`, and gives a `CleanArenaObservation` or a `CleanArenaState`."""

    def _step_payload(self, action: Any) -> dict[str, Any]:
        payload: dict[str, Any] = CleanArenaAction.model_validate(action).model_dump(exclude_unset=True)
        return payload

    def _parse_result(self, payload: dict[str, Any]) -> Any:
        outcome = {"reward": payload["reward"], "done": payload["done"]}
        # A newer server may send fields that this release does not know.
        known = {k: v for k, v in payload["observation"].items() if k in CleanArenaObservation.model_fields}
        return StepResult(CleanArenaObservation.model_validate(known | outcome), **outcome)

    def _parse_state(self, payload: dict[str, Any]) -> Any:
        return CleanArenaState.model_validate(payload)
