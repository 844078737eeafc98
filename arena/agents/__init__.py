"""The built-in agents, and loading an agent by name. Agents see observations and nothing else."""

from arena.agents.loading import BUILT_IN, load_agent

__all__ = ["BUILT_IN", "load_agent"]
