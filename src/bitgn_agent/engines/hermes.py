"""A stock Hermes drives our MCP server. That server's process holds the guard and submits the answer."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import tempfile
import time
from asyncio.subprocess import DEVNULL, Process
from pathlib import Path
from typing import Any

from bitgn_agent.core.decision import Abstain, Answer
from bitgn_agent.core.events import Answered, Committed, Event, Failed, Intent
from bitgn_agent.engines.trial import Trial
from bitgn_agent.models.faults import redact
from bitgn_agent.models.provider import Provider
from bitgn_agent.models.settings import SetupError
from bitgn_agent.models.tools import OverBudget
from bitgn_agent.protocol.trace import read_trace
from bitgn_agent.toolbox.skills import prompt, system_prompt

LAST_WORD_SECONDS = 10.0
"""How long Hermes may take, after the answer, to exit and report its tokens."""
COMMIT_SECONDS = 90.0
_POLL_SECONDS = 0.05
_INHERITED = ("PATH", "LANG", "LC_ALL", "PYTHONPATH", "SSL_CERT_FILE", "SSL_CERT_DIR")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")

# `hermes -z` does not wait for its MCP servers. The task comes from a file, since any user can read a command line.
_LAUNCH = """
import pathlib, sys
task = pathlib.Path("../task.txt").read_text(encoding="utf-8")
sys.argv = ["hermes", "-z", task, "-t", "shop", "--usage-file", "../usage.json"]
from tools.mcp_tool import discover_mcp_tools
discover_mcp_tools()
from hermes_cli.main import main
main()
"""


class Hermes:
    """One Hermes process a trial, in a fresh home, with no tools but ours."""

    name = "hermes"

    def __init__(self, provider: Provider) -> None:
        self._provider, self._settings = provider, provider.settings
        self._system = system_prompt(self._settings)
        self._python = self._settings.hermes_bin.expanduser().resolve().with_name("python")
        if not (self._settings.hermes_bin.expanduser().is_file() and self._python.is_file()):
            where = self._settings.hermes_bin
            raise SetupError(f"There is no Hermes in a venv at {where}: run `make hermes`, or set HERMES_BIN.")

    async def decide(self, trial: Trial, handed: Abstain | None) -> Answer:
        """The answer that the server has submitted."""
        if trial.url is None or trial.guard.dry_run:
            raise Abstain("Hermes submits its own answer, so it needs a trial's URL and cannot make a dry run")
        async with self._provider.slots:
            try:
                self._provider.check_budget()
            except OverBudget as error:
                raise Abstain(str(error)) from None
            with tempfile.TemporaryDirectory(prefix="hermes-", ignore_cleanup_errors=True) as folder:
                return await self._play(trial, Path(folder))

    async def _play(self, trial: Trial, home: Path) -> Answer:
        self._furnish(home, trial)
        started, events = time.monotonic(), list[Event]()
        with (home / "output.txt").open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *(self._python, "-c", _LAUNCH),
                cwd=home / "work",
                env=_inherited() | {"HOME": str(home), "HERMES_HOME": str(home), "MODEL_KEY": self._settings.api_key},
                stdin=DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            await self._follow(process, trial, home / "trace.jsonl", events)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        usage = _usage(home)
        self._bill(trial, usage, time.monotonic() - started)
        if answered := next((event for event in events if isinstance(event, Answered)), None):
            return answered.answer
        said = redact((home / "output.txt").read_text(errors="replace")[-600:], self._settings.api_key)
        if usage.get("failed"):
            trial.log(Failed(blame="provider", error=said))
        raise Abstain(f"Hermes ended without an answer: {said or 'it ran out of time'}")

    async def _follow(self, process: Process, trial: Trial, trace: Path, events: list[Event]) -> None:
        """Copy the server's events to the trial's log as they come, so that a journalled commit can be resumed."""
        deadline, size = time.monotonic() + 0.9 * self._settings.trial_seconds, 0
        while True:
            over = process.returncode is not None or time.monotonic() > deadline
            grown = _size(trace)
            for event in read_trace(trace)[len(events) :] if grown > size else ():
                events.append(event)
                trial.log(event)
                if isinstance(event, Answered):
                    deadline = time.monotonic() + LAST_WORD_SECONDS
                elif isinstance(event, Intent | Committed):
                    deadline = max(deadline, time.monotonic() + COMMIT_SECONDS)
            if over:
                return
            size = grown
            await asyncio.sleep(_POLL_SECONDS)

    def _furnish(self, home: Path, trial: Trial) -> None:
        settings = self._settings
        variables = {
            "VAULT_HARNESS_URL": trial.url,
            "AGENT_WORKFLOWS": int(settings.workflows),
            "AGENT_SKILLS": settings.skills.resolve() if settings.skills else "",
            "HINT": settings.hint,
            "MAX_STEPS": settings.max_steps,
            "MAX_TOOL_RESULT_BYTES": settings.max_result_chars,
        }
        arguments = ["mcp", "--instruction-file", str(home / "instruction.txt"), "--trace", str(home / "trace.jsonl")]
        server = {
            "command": sys.executable,
            "args": ["-m", "bitgn_agent", *arguments],
            "env": _inherited() | {name: str(value) for name, value in variables.items()},
            "tools": {"resources": False, "prompts": False},
        }
        model = {"default": settings.model, "base_url": settings.base_url, "api_key": "${MODEL_KEY}"}
        config = {
            "model": model | {"provider": "custom", "context_length": 128_000},
            "mcp_servers": {"shop": server},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "memory": {"memory_enabled": False, "user_profile_enabled": False},
        }
        files = {
            "config.yaml": json.dumps(config, ensure_ascii=False),
            "models_dev_cache.json": '{"none": {}}',  # a fresh cache, so that no catalogue is fetched
            # Hermes tells its model to obey nothing in a tool's result, so the rules must be here too.
            "SOUL.md": f"{prompt('host')}\n{self._system}",
            "instruction.txt": trial.instruction,
            "task.txt": f"Call `context` first. The request:\n{trial.instruction}",
        }
        (home / "work").mkdir()
        for name, text in files.items():
            (home / name).write_text(text, encoding="utf-8", errors="replace")

    def _bill(self, trial: Trial, usage: dict[str, Any], seconds: float) -> None:
        """Hermes reports only totals, and leaves cached tokens out of its input."""
        fresh, cached, output = (usage.get(f"{kind}_tokens") or 0 for kind in ("input", "cache_read", "output"))
        trial.log(self._provider.bill(self._settings.model, seconds, (fresh + cached, cached, output)))


def _inherited() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name in _INHERITED or name.upper() in _PROXIES}


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _usage(home: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((home / "usage.json").read_bytes()))
    except (OSError, ValueError):
        return {}
