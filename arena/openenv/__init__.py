"""Typed classes for OpenEnv. They need the `openenv` extra, so each is imported when first used."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.openenv.client import CleanArenaEnv
    from arena.openenv.models import CleanArenaAction, CleanArenaObservation, CleanArenaState

__all__ = ["CleanArenaAction", "CleanArenaEnv", "CleanArenaObservation", "CleanArenaState"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'arena.openenv' has no attribute {name!r}")
        if find_spec("openenv") is None:
            raise ModuleNotFoundError(f"{name} needs OpenEnv: install clean-arena with its `openenv` extra.")
        return getattr(import_module("arena.openenv.client"), name)
