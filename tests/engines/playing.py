"""An arena trial played against a scripted endpoint."""

from dataclasses import replace

from bitgn_agent import arena
from bitgn_agent.agent import run_trial
from bitgn_agent.engines.setup import build_engines
from tests.models.scripted import endpoint


def posed(family, branch, instruction=None, files=None, seed=1):
    case = arena.pose(family, seed, branch=branch)
    return replace(case, instruction=instruction or case.instruction, files={**case.files, **(files or {})})


async def play(engine, case, *steps, **settings):
    """The endpoint, with the trial's `sandbox`, `events` and `result`."""
    async with endpoint(*steps) as played, build_engines(engine, played.settings(**settings)) as engines:
        played.sandbox, played.events = arena.Sandbox(case), []
        played.result = await run_trial(case.instruction, played.sandbox, engines.chain, played.events.append)
    played.models = [request["model"] for request in played.requests]
    return played
