"""The arena behind a relay that a test can meddle with, and the real command pointed at it."""

import asyncio
import os
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

import pyqwest
import pytest

from bitgn_agent import arena
from bitgn_agent.cli import main
from bitgn_agent.core.runfile import RunRecord
from bitgn_agent.guard import is_read_only
from bitgn_agent.protocol import retry
from bitgn_agent.protocol.gen.bitgn import harness_pb
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb
from tests.protocol.scripted import BUSY, LIMITED, LOST, Reply, Scripted

TASKS = 4


@cache
def case(number):
    """Short tasks that the rules answer: t03 is a checkout, and the others ask for a basket's status."""
    if number == 3:
        posed = arena.pose("checkout", 1, branch="own")
        return replace(posed, instruction=f"Check out basket {posed.expect.effects[0].args[0]}.")
    return arena.pose("basket", 0, branch="guest")


def is_change(request):
    if isinstance(request, ecom_pb.ExecRequest):
        return not is_read_only(request.path, request.args, request.stdin)
    return isinstance(request, ecom_pb.WriteRequest | ecom_pb.DeleteRequest)


class Relay(Scripted):
    """Passes calls on. `hooks[method]` is `async (request, forward) -> Reply`, and may do as it likes."""

    def __init__(self, target):
        super().__init__()
        self.target, self.hooks, self._http = target, {}, pyqwest.Client(pyqwest.HTTPTransport())
        self.changes, self._failing, self._dice = [], 0, Random(0)

    async def reply_to(self, path, body):
        method, request = self.note(path, body)

        async def forward():
            if is_change(request):
                self.changes.append(request)
            reply = await self._http.post(self.target + path, {"content-type": "application/proto"}, body)
            if method == "StartTrial" and reply.status == 200:
                trial = harness_pb.StartTrialResponse.from_binary(reply.content)
                trial.harness_url = trial.harness_url.replace(self.target, self.url)
                return Reply(trial.to_binary())
            return Reply(reply.content, reply.status, {"content-type": reply.headers["content-type"]})

        if self._dice.random() < self._failing:
            if (fault := self._dice.choice([BUSY, LIMITED, LOST])) is LOST:
                await forward()
            return fault
        return await (self.hooks[method](request, forward) if method in self.hooks else forward())

    def fail(self, share):
        self._failing = share

    def always(self, method, reply):
        self.hooks[method] = lambda *_: asyncio.sleep(0, reply)

    def once(self, method, hook):
        async def first(request, forward):
            del self.hooks[method]
            return await hook(request, forward)

        self.hooks[method] = first


@dataclass
class Finished:
    code: int
    out: str
    err: str


def saved():
    """Every run file under the current folder's runs/."""
    return [RunRecord.model_validate_json(path.read_bytes()) for path in sorted(Path("runs").glob("*/*/run.json"))]


@pytest.fixture(autouse=True)
def clean_slate(tmp_path, monkeypatch):
    """An empty folder and none of the developer's settings. The default platform is a closed loopback port."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0.001)
    for name in [name for name in os.environ if name not in ("PATH", "HOME", "PYTEST_CURRENT_TEST")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BITGN_HOST", "http://127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", "")  # the command sets it; this has it put back


@pytest.fixture
def arena_options():
    return {}


@pytest.fixture
async def platform(arena_options, monkeypatch, clean_slate):
    monkeypatch.setattr("bitgn_agent.arena.harness.pose", lambda _, seed, **__: case(seed))
    async with arena.serve(seed=0, tasks=TASKS, **arena_options) as url, Relay(url) as relay:
        monkeypatch.setenv("BITGN_HOST", relay.url)
        monkeypatch.setenv("BENCH_ID", arena.SHOP)
        yield relay


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `bitgn-agent` in a thread, so that the platform can go on serving."""

    def run():
        with pytest.raises(SystemExit) as stopped:
            main()
        return Finished(stopped.value.code, *capsys.readouterr())

    async def start(*words):
        monkeypatch.setattr(sys, "argv", ["bitgn-agent", *words])
        return await asyncio.to_thread(run)

    return start
