"""Real Redis servers on loopback, alone or as a cluster."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from arena.store.embedded.install import find_server

PASSWORD = "p@ss/word"
IN_A_URL = "p%40ss%2Fword"


def until(condition, patience_s=60):
    give_up = time.monotonic() + patience_s
    while True:
        with suppress(redis.RedisError):
            if found := condition():
                return found
        assert time.monotonic() < give_up, "It never came to pass."
        time.sleep(0.02)


def free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in listeners]


def certificate(folder):
    """A self-signed one for 127.0.0.1, and its key."""
    files = folder / "redis.crt", folder / "redis.key"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", files[1]]
    subprocess.run(
        ["openssl", "req", "-x509", *key, *subject, "-out", files[0]], check=True, capture_output=True
    )
    return files


class Redis:
    """One server, with a password. `do` talks to it over a unix socket."""

    def __init__(self, folder, *flags, tls=None, clustered=False):
        folder.mkdir(exist_ok=True)
        self.port, self.bus_port = free_ports(2)
        self.url = f"redis://:{IN_A_URL}@127.0.0.1:{self.port}"
        settings = {"bind": "127.0.0.1", "port": self.port, "unixsocket": "s", "save": ""}
        settings |= {"requirepass": PASSWORD, "masterauth": PASSWORD, "repl-diskless-sync-delay": 0}
        if clustered:
            settings |= {"cluster-enabled": "yes", "cluster-port": self.bus_port}
        if tls:
            self.url = f"rediss{self.url.removeprefix('redis')}?ssl_ca_certs={tls[0]}"
            settings |= {"port": 0, "tls-port": self.port, "tls-auth-clients": "no", "tls-cluster": "yes"}
            settings |= {"tls-cert-file": tls[0], "tls-key-file": tls[1], "tls-ca-cert-file": tls[0]}
        words = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [find_server(), *words, *flags], cwd=folder, stdout=log, stderr=log
            )
        client = redis.Redis(
            unix_socket_path=str(folder / "s"), password=PASSWORD, retry=Retry(NoBackoff(), 0)
        )
        self.do = client.execute_command

    def __enter__(self):
        try:
            until(lambda: self.do("PING"))
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def id(self):
        return self.do("CLUSTER", "MYID")

    def meet(self, other):
        self.do("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)


@contextmanager
def cluster(folder, *flags, tls=None):
    """Three primaries, each with a third of the slots."""
    with ExitStack() as stack:
        nodes = [stack.enter_context(Redis(folder / name, *flags, tls=tls, clustered=True)) for name in "abc"]
        for number, node in enumerate(nodes):
            node.do("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            node.do("CLUSTER", "ADDSLOTSRANGE", 16384 * number // 3, 16384 * (number + 1) // 3 - 1)
        for number, node in enumerate(nodes):
            node.meet(nodes[number - 1])
        until(lambda: all(b"cluster_state:ok" in each.do("CLUSTER", "INFO") for each in nodes))
        yield nodes


class SlotMove:
    """The steps by which `valkey-cli --cluster reshard` moves the slot of a key."""

    def __init__(self, nodes, key):
        self.nodes, self.slot = nodes, nodes[0].do("CLUSTER", "KEYSLOT", key)
        self.source = next(each for each in nodes if each.do("CLUSTER", "COUNTKEYSINSLOT", self.slot))
        self.target = nodes[nodes.index(self.source) - 1]
        self.target.do("CLUSTER", "SETSLOT", self.slot, "IMPORTING", self.source.id)
        self.source.do("CLUSTER", "SETSLOT", self.slot, "MIGRATING", self.target.id)

    def carry(self, most=10_000):
        if keys := self.source.do("CLUSTER", "GETKEYSINSLOT", self.slot, most):
            self.source.do(
                "MIGRATE", "127.0.0.1", self.target.port, "", 0, 5000, "AUTH", PASSWORD, "KEYS", *keys
            )
        return keys

    def finish(self):
        while self.carry():
            pass
        for node in dict.fromkeys([self.target, self.source, *self.nodes]):
            node.do("CLUSTER", "SETSLOT", self.slot, "NODE", self.target.id)
