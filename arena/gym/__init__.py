"""Clean Arena as a Gymnasium environment. Importing this registers `CleanArena-v0`."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "arena.gym needs Gymnasium: install clean-arena with its `gym` extra."
    ) from error

from arena.gym.environment import CleanArenaEnv

__all__ = ["CleanArenaEnv"]

gymnasium.register("CleanArena-v0", entry_point="arena.gym:CleanArenaEnv")
