import os
import subprocess
import sys
from pathlib import Path

import pytest

from bitgn_agent import arena
from bitgn_agent.cli.checkup import check_up
from bitgn_agent.cli.settings import load_run_settings
from bitgn_agent.engines.setup import build_engines
from bitgn_agent.models.settings import ModelSettings, SetupError
from tests.models.scripted import call, endpoint, error, says

PING = call("ping", word="hello")


def test_a_run_without_a_key_imports_no_model_library(tmp_path):
    script = (
        "import atexit, sys; from bitgn_agent.cli import main;"
        "atexit.register(lambda: print({'pydantic_ai', 'openai', 'mcp', 'genai_prices'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", script, "run-benchmark", "--arena", "--max-trials", "1"]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "set()")


@pytest.mark.parametrize(
    ("engine", "settings", "words"),
    [
        ("loop", ModelSettings(), "OPENAI_API_KEY"),
        ("hermes", ModelSettings(api_key="k", base_url="http://127.0.0.1:9", hermes_bin=Path("/none")), "make hermes"),
    ],
)
def test_an_engine_that_cannot_run_says_what_it_lacks(engine, settings, words):
    with pytest.raises(SetupError, match=words):
        build_engines(engine, settings)


@pytest.mark.parametrize(
    ("reply", "settings", "words"),
    [
        (error(401, "Bad key"), {}, "key was refused"),
        (
            lambda r: error(404, "model small not found") if r["model"] == "small" else PING,
            {},
            "small: .* no such model",
        ),
        (PING, {"max_cost": 1.0}, "cost of .* is unknown"),
    ],
)
async def test_the_check_finds_what_would_spoil_a_run(reply, settings, words):
    async with endpoint(reply) as server, build_engines("auto", server.settings(**settings)) as engines:
        with pytest.raises(SetupError, match=words):
            await engines.check()


async def test_doctor_reports_the_platform_and_each_models_quirks():
    def reply(request):
        if request["model"] == "small":
            return says(content="Hello!", finish="stop")
        return error(400, "tool_choice is not supported") if request["tool_choice"] == "required" else PING

    async with arena.serve() as url, endpoint(reply) as server:
        run = load_run_settings(None, url=url, key="any", benchmark=arena.SHOP)
        found = {finding.subject: finding for finding in await check_up(run, server.settings())}
    assert [found[subject].ok for subject in ("platform", "main", "helper")] == [True, True, False]
    assert "quirk: auto_tool_choice" in found["main"].text
    assert "no tool call" in found["helper"].text
