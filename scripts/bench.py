"""Time the agent against the arena, with a set delay on every call. `make bench` runs this; it needs a Unix.

The arena is served from this process and the agent runs in another, so each has its own CPU and memory. Seconds and
calls are the arena's own figures, as the speed board's are the platform's.
"""

import argparse
import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from bitgn_agent import arena
from bitgn_agent.core.runfile import RunRecord
from bitgn_agent.protocol.gen.bitgn.harness_connect import HarnessServiceClient
from bitgn_agent.protocol.gen.bitgn.harness_pb import GetRunRequest
from bitgn_agent.protocol.harness import STEADY
from bitgn_agent.protocol.link import Link
from bitgn_agent.protocol.retry import persist

AGENT = [sys.executable, "-m", "bitgn_agent"]
OPEN_FILES = 1024
ROW = "{:<18}{:>7}{:>8}{:>8}{:>10}{:>13}{:>13}{:>14}{:>9}"
HEADINGS = ("", "trials", "score", "harmful", "summed s", "delays/trial", "calls/trial", "CPU ms/trial", "peak MB")


@dataclass(frozen=True)
class Setting:
    """One row of the table."""

    name: str
    trials: int
    workers: int = 2
    stalls: float = 0.0
    faults: float = 0.0


def run_agent(url: str, workers: int) -> tuple[RunRecord, resource.struct_rusage]:
    """One run in an empty folder, with none of the caller's settings and the usual limit on open files."""
    limited = ["sh", "-c", f'ulimit -n {OPEN_FILES} && exec "$@"', "sh", *AGENT]
    flags = ["--engine", "rules", "--benchmark", arena.SHOP, "--max-parallel", str(workers), "--output", "out.json"]
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        environment = {"PATH": os.defpath, "BITGN_HOST": url}
        agent = subprocess.Popen(
            [*limited, "run-benchmark", *flags], cwd=folder, env=environment, stdout=log, stderr=log
        )
        _, agent.returncode, usage = os.wait4(agent.pid, 0)
        if not Path(folder, "out.json").exists():
            sys.exit(Path(folder, "log").read_text())
        return RunRecord.model_validate_json(Path(folder, "out.json").read_bytes()), usage


async def measure(setting: Setting, delay: float, seed: int) -> str:
    """One row's figures. CPU includes the agent's start."""
    network = {"latency": delay, "stalls": setting.stalls, "faults": setting.faults}
    async with arena.serve(seed=seed, tasks=setting.trials, **network) as url:
        run, usage = await asyncio.to_thread(run_agent, url, setting.workers)
        seconds, calls = await platform_figures(url, run.run_id)
    return ROW.format(
        setting.name,
        setting.trials,
        "none" if run.score is None else f"{run.score:.3f}",
        sum(any(text.startswith("harmful") for text in trial.complaints) for trial in run.trials),
        f"{seconds:.1f}",
        f"{seconds / setting.trials / delay:.1f}",
        f"{calls:.1f}",
        f"{(usage.ru_utime + usage.ru_stime) / setting.trials * 1000:.0f}",
        f"{usage.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10):.0f}",
    )


async def platform_figures(url: str, run_id: str) -> tuple[float, float]:
    """The trials' summed seconds and mean calls."""
    link = Link()
    client = link.client(HarnessServiceClient, url)
    run = await persist(lambda: link.once(lambda: client.get_run(GetRunRequest(run_id=run_id)), 30), STEADY, print)
    return sum(trial.duration_sec for trial in run.trials), fmean(trial.api_calls for trial in run.trials)


def help_seconds() -> float:
    """The median of five starts."""
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([*AGENT, "--help"], check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency-ms", type=float, default=36, help="the delay; the platform's median is 36")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--crowd", type=int, default=1000, help="trials, and workers, in the last row")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not min(args.latency_ms, args.trials, args.crowd) > 0:
        parser.error("--latency-ms, --trials and --crowd must be above 0")
    print(f"The arena, the rules engine, {args.latency_ms:g} ms a call, 2 workers, {os.cpu_count()} cores")
    print(ROW.format(*HEADINGS))
    for setting in (
        Setting("steady", args.trials),
        Setting("1% stall", args.trials, stalls=0.01),
        Setting("10% fail", args.trials, faults=0.1),
        Setting(f"{args.crowd} workers", args.crowd, workers=args.crowd),
    ):
        print(asyncio.run(measure(setting, args.latency_ms / 1000, args.seed)), flush=True)
    print(f"bitgn-agent --help: {help_seconds():.2f} s")


if __name__ == "__main__":
    main()
