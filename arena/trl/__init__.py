"""Clean Arena for TRL's trainers. Importing this needs neither TRL nor PyTorch."""

from arena.trl.data import prompt_dataset, prompt_rows
from arena.trl.environment import CleanArenaEnv, environment_class

__all__ = ["CleanArenaEnv", "environment_class", "prompt_dataset", "prompt_rows"]
