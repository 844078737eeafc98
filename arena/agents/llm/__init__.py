"""Agents for any OpenAI-compatible endpoint. `openai` is imported only when one is made."""

from arena.agents.llm.agent import Hybrid, ModelAgent, provider_of
from arena.agents.llm.replies import Message, ProviderError, Usage
from arena.agents.llm.settings import ModelSettings, key_in_environment

__all__ = [
    "Hybrid",
    "Message",
    "ModelAgent",
    "ModelSettings",
    "ProviderError",
    "Usage",
    "key_in_environment",
    "provider_of",
]
