"""Playing, hosting and watching over the network.

`session` and `playing` hold the rules and touch no socket; `blocking` and `asynchronous` carry them out.
"""

from arena.client.asynchronous import AsyncClient
from arena.client.blocking import Client
from arena.client.feed import follow
from arena.client.host import Host
from arena.client.loops import Agent, AsyncAgent
from arena.client.session import StepResult

__all__ = ["Agent", "AsyncAgent", "AsyncClient", "Client", "Host", "StepResult", "follow"]
