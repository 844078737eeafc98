import pytest

from arena.store.embedded.process import embedded_redis


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory):
    """A Redis for services and applications that run in the test's own process."""
    with embedded_redis(tmp_path_factory.mktemp("redis"), say=print) as url:
        yield url
