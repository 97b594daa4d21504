"""What `doctor` looks at. A service is contacted only if its key is set."""

import asyncio
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from bitgn_agent.cli.settings import RunSettings
from bitgn_agent.models.settings import ModelSettings
from bitgn_agent.protocol.faults import Fault
from bitgn_agent.protocol.harness import Harness
from bitgn_agent.protocol.link import Link
from bitgn_agent.toolbox.skills import load_skills

if TYPE_CHECKING:
    from bitgn_agent.models.probe import Probe


class Finding(NamedTuple):
    """One line of the report."""

    subject: str
    ok: bool
    text: str


async def check_up(run: RunSettings, models: ModelSettings) -> list[Finding]:
    """Raises SetupError for a skill that cannot be read."""
    skills, workflows = len(load_skills(models.skills)), "on" if models.workflows else "off"
    summary = f"{run.benchmark}, {run.workers} trials at once, {skills} skills, workflows {workflows}"
    platform, found = await asyncio.gather(_platform(run), _models(models))
    return [Finding("settings", True, summary), platform, *found]


async def _platform(run: RunSettings) -> Finding:
    if not run.key:
        return Finding("platform", True, "BITGN_API_KEY is not set, so only the arena can be used")
    try:
        benchmark = await Harness(run.url, Link()).benchmark(run.benchmark)
    except Fault as fault:
        return Finding("platform", False, f"{run.host}: {fault.message}")
    tasks = f"{run.host} has {benchmark.id}, with {len(benchmark.task_ids)} tasks"
    return Finding("platform", True, f"{tasks}; only starting a run can test the key")


async def _models(settings: ModelSettings) -> list[Finding]:
    if not settings.api_key:
        return [Finding("models", True, "no key is set, so the rules work alone; set OPENAI_API_KEY to add a model")]
    from bitgn_agent.models.probe import probe
    from bitgn_agent.models.provider import Provider

    provider = Provider(settings)
    roles = {"main": provider.main, "helper": provider.helper, "stronger": provider.strong}
    used = {role: model for role, model in roles.items() if model}
    try:
        probes = await asyncio.gather(*(probe(provider, model, turns=2) for model in used.values()))
    finally:
        await provider.close()
    host = urlsplit(settings.base_url).netloc.rpartition("@")[2]
    return [_finding(role, found, host) for role, found in zip(used, probes, strict=True)]


def _finding(role: str, found: "Probe", host: str) -> Finding:
    if found.error:
        return Finding(role, False, f"{host}: {found.error}")
    ability = "calls tools" if found.calls_tools else "replies, but made no tool call"
    text = f"{found.model} at {host} {ability} ({found.api} API, {found.seconds:.1f} s"
    text += ")" if found.priced else ", price unknown)"
    return Finding(role, found.calls_tools, text + "".join(f"\nquirk: {quirk}" for quirk in found.quirks))
