import signal

import pytest

from tests.servers import Server


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would every process that a test starts and interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real `arena serve` for the tests that neither stop it nor need flags of their own."""
    running = Server(tmp_path_factory.mktemp("server")).start()
    yield running
    running.stop()


@pytest.fixture(scope="session")
def timed_server(tmp_path_factory):
    """As `server`, but its tournaments' time passes only by `timed_server.clock.advance(seconds)`."""
    running = Server(tmp_path_factory.mktemp("timed"), manual_clock=True).start()
    yield running
    running.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """Start servers of this test's own: `start_server("--workers", "2", env={...}, data_dir=...)`."""
    servers = []

    def start(*flags, **options):
        servers.append(Server(tmp_path_factory.mktemp("server"), *flags, **options))
        return servers[-1].start()

    yield start
    for each in reversed(servers):
        each.stop()
