"""The time-out counts silence. Each reply here trickles in for about twice the time-out."""

import threading
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from arena import ArenaError, Host

pytestmark = pytest.mark.slow


def test_large_reply_arrives_over_a_slow_link(connect, proxy):
    client = connect(proxy.url, timeout=1.5)
    client.reset("sales_transactions", seed=1, rows=500)
    connections, proxy.pause_s = proxy.connections, 0.08
    view = client.step({"op": "view", "limit": 500}).observation["result"]
    assert (len(view["rows"]), proxy.connections) == (500, connections)


def test_large_reply_reaches_the_host_over_a_slow_link(host, proxy):
    description = "word " * 2000
    created = host.create("Cup", [{"task": "customer_contacts"}], description=description)
    proxy.pause_s = 0.15
    with Host(proxy.url, timeout=1.5) as far_away:
        assert far_away.info(created.id).description.split() == description.split()


def test_pings_do_not_pass_for_a_reply(connect):
    def never_answer(socket):
        with suppress(ConnectionClosed):
            list(socket)

    with serve(never_answer, "127.0.0.1", 0, ping_interval=0.02) as server:
        threading.Thread(target=server.serve_forever).start()
        client = connect(f"http://127.0.0.1:{server.socket.getsockname()[1]}", timeout=0.5, patience=0)
        with pytest.raises(ArenaError, match="did not answer in time"):
            client.reset()
