import asyncio
import socket

import pytest

from arena import AsyncClient, Client, Host
from tests.client.proxy import Proxy


class Awaited:
    """An `AsyncClient` whose calls block, so that one test serves both shells."""

    def __init__(self, url, **options):
        self._client = AsyncClient(url, **options)
        self._loop = asyncio.new_event_loop()

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *args, **kwargs: self._loop.run_until_complete(method(*args, **kwargs))

    def __exit__(self):
        self.close()
        self._loop.close()


@pytest.fixture(params=[Client, Awaited], ids=["sync", "async"])
def connect(request):
    clients = []

    def make(url, **options):
        clients.append(request.param(url, **options))
        return clients[-1]

    yield make
    for client in clients:
        client.__exit__()


@pytest.fixture
def proxy(server):
    running = Proxy(server.port)
    yield running
    running.close()


@pytest.fixture
def host(server):
    with Host(server.url, server.host_token) as host:
        yield host


@pytest.fixture
def dead_url():
    """A port that is ours and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
