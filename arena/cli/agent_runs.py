"""What every command that lets an agent play does around it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arena.cli.output import say, showing_agent_faults
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.agents.llm.provider import Provider
    from arena.client import Agent


@contextmanager
def loaded_agent(name: str) -> Iterator["Agent"]:
    """Load an agent and show its faults. Of a model, say at the end what it used and what went wrong."""
    from arena.agents import load_agent
    from arena.agents.llm import ProviderError, provider_of

    with showing_agent_faults(), interrupting_on_signals():
        agent = load_agent(name)
        try:
            yield agent
        except ProviderError as error:
            raise ArenaError(f"The episode has no score. {error.message}", error.code) from None
        finally:
            if provider := provider_of(agent):
                _account_for(provider)


@contextmanager
def interrupting_on_signals() -> Iterator[None]:
    """Take a kill or a hang-up as Ctrl-C, so that the programs that we started are ended too."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    unhandled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _account_for(provider: "Provider") -> None:
    used = provider.usage
    if used.calls:
        uncounted = f", {used.uncounted} of them uncounted" if used.uncounted else ""
        say(f"Tokens: {used.input_tokens:,} in, {used.output_tokens:,} out. Calls: {used.calls}{uncounted}.")
    for warning in provider.warnings():
        say(f"Warning: {warning}")
