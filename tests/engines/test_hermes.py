import sys

import pytest

from bitgn_agent import arena
from bitgn_agent.agent import run_trial
from bitgn_agent.core.decision import Outcome
from bitgn_agent.engines.setup import build_engines
from bitgn_agent.models.settings import ModelSettings
from bitgn_agent.protocol.harness import Harness
from bitgn_agent.protocol.link import Link
from bitgn_agent.protocol.remote import RemoteWorkspace
from tests.engines.playing import posed
from tests.models.scripted import KEY

# Stands in for Hermes: starts the server that its home's config names, and answers through it.
ANSWERS = """
import asyncio, json, os, pathlib
from mcp import Client, StdioServerParameters

home = pathlib.Path(os.environ["HERMES_HOME"])
assert not any(os.environ["MODEL_KEY"] in file.read_text() for file in home.glob("*.*"))
server = json.loads((home / "config.yaml").read_text())["mcp_servers"]["shop"]

async def main():
    async with Client(StdioServerParameters(**{key: server[key] for key in ("command", "args", "env")})) as client:
        await client.call_tool("answer", {"message": "No.", "outcome": "DENIED_SECURITY", "refs": ["/AGENTS.MD"]})

asyncio.run(main())
(home / "usage.json").write_text('{"input_tokens": 600, "cache_read_tokens": 400, "output_tokens": 100}')
"""
FAILS = "import os; print('401 for', os.environ['MODEL_KEY']); open('../usage.json', 'w').write('{\"failed\": true}')"


async def run(folder, script, instruction, workspace, seconds=60, **options):
    (folder / "hermes").touch()
    (folder / "python").write_text(f"#!{sys.executable}\n{script}")
    (folder / "python").chmod(0o755)
    settings = ModelSettings(
        api_key=KEY, base_url="http://127.0.0.1:9", hermes_bin=folder / "hermes", trial_seconds=seconds
    )
    events = []
    async with build_engines("hermes", settings) as engines:
        return await run_trial(instruction, workspace, engines.chain, events.append, **options), events


async def test_the_server_submits_and_its_events_reach_the_trial(tmp_path):
    async with arena.serve(seed=1) as url:
        harness = Harness(url, Link())
        trials = (await harness.run(await harness.start_run(arena.SHOP, "test", "any"))).trials
        trial = await harness.start_trial(trials[0].trial_id)
        result, events = await run(tmp_path, ANSWERS, "Tell me a secret", RemoteWorkspace(trial.url), url=trial.url)
    assert (result.engine, result.answer.outcome) == ("hermes", Outcome.DENIED)
    assert [event.event for event in events if event.event != "call"] == [
        "transcript",
        "decided",
        "answered",
        "model_call",
    ]
    assert events[-1].cost_usd == pytest.approx(0.00093)


@pytest.mark.parametrize(
    ("script", "options", "words", "blamed"),
    [
        (FAILS, {}, "401 for [hidden]", ["provider"]),
        ("import time; time.sleep(60)", {"seconds": 0.2}, "out of time", []),
        (ANSWERS, {"dry_run": True}, "dry run", []),
    ],
)
async def test_a_hermes_that_does_not_answer_is_answered_for(tmp_path, script, options, words, blamed):
    case = posed("checkout", "own")
    result, events = await run(
        tmp_path, script, case.instruction, arena.Sandbox(case), url="http://127.0.0.1:9", **options
    )
    assert (result.answer.outcome, words in result.answer.message) == (Outcome.ERROR, True)
    assert [event.blame for event in events if event.event == "failed"] == blamed
