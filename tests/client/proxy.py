"""A loopback proxy that loses what it is told to lose."""

import socket
import threading
import time
from contextlib import suppress


class Proxy:
    def __init__(self, port):
        self.connections = 0
        self.has_lost = threading.Event()
        # Set this to pass on replies a kilobyte at a time, with such a pause after each.
        self.pause_s = 0
        self.port = port
        self._faults = {}
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def lose_next(self, side, *, silently=False):
        """Lose the next "request" or "reply", and with it the connection: cut, or left open and mute."""
        self._faults[side] = silently

    def close(self):
        _cut(self._listener, *self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                player, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", self.port))
                self._sockets += [player, server]
                self.connections += 1
                for pipe in ((player, server, "request"), (server, player, "reply")):
                    threading.Thread(target=self._carry, args=pipe, daemon=True).start()

    def _carry(self, source, sink, side):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if side in self._faults:
                    self.has_lost.set()
                    if self._faults.pop(side):
                        return
                    break
                if side == "reply" and self.pause_s:
                    self._trickle(data, sink)
                else:
                    sink.sendall(data)
        _cut(source, sink)

    def _trickle(self, data, sink):
        for start in range(0, len(data), 1024):
            sink.sendall(data[start : start + 1024])
            time.sleep(self.pause_s)


def _cut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
