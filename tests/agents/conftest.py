import time

import pytest

from tests.providers import serving


@pytest.fixture
def provider(monkeypatch):
    with serving(monkeypatch) as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept
