import pytest

from bitgn_agent.protocol import retry
from bitgn_agent.protocol.harness import Harness
from bitgn_agent.protocol.link import Link
from bitgn_agent.protocol.remote import RemoteWorkspace
from tests.protocol.scripted import Scripted


@pytest.fixture
async def server():
    async with Scripted() as scripted:
        yield scripted


@pytest.fixture
def notes():
    return []


@pytest.fixture
def pauses(monkeypatch):
    """Every wait between tries, which is noted instead of slept."""
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(retry, "sleep", sleep)
    return slept


@pytest.fixture
def remote(server, notes, pauses):
    return RemoteWorkspace(f"{server.url}/vm/one/", Link(notes.append))


@pytest.fixture
def harness(server, notes, pauses):
    return Harness(server.url, Link(notes.append))
