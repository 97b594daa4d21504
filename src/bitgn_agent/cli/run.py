"""`run-benchmark` and `run-task`: their flags, and nothing that is slow to import."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option
from typer.core import TyperCommand

app = typer.Typer()

Benchmark = Annotated[str | None, Option(metavar="ID", help="The benchmark. [default: bitgn/ecom1-dev]")]
Arena = Annotated[bool, Option("--arena", help="Run against the built-in local platform, with no key.")]
ArenaIfNoKey = Annotated[bool, Option("--arena-if-no-key", help="The arena, unless BITGN_API_KEY is set.")]
Seed = Annotated[int | None, Option(metavar="N", help="Repeat the arena's tasks and shops.")]
Engine = Annotated[
    Literal["auto", "rules", "loop", "hermes"], Option(help="auto: rules, then a model if one is set up.")
]
Model = Annotated[str | None, Option(metavar="NAME", help="The main model.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Stop calling models after spending this much.")]
MaxInflight = Annotated[int | None, Option(metavar="N", help="Model calls at once.")]
MaxSteps = Annotated[int | None, Option(metavar="N", help="Model turns a trial.")]
Skills = Annotated[Path | None, Option(metavar="DIR", help="Your own Markdown skills.")]
MaxParallel = Annotated[int | None, Option(metavar="N", min=1, help="Trials at once. [default: 8]")]
DryRun = Annotated[bool, Option("--dry-run", help="Decide, but change, answer and submit nothing.")]
FailUnder = Annotated[float | None, Option(metavar="SCORE", min=0, max=1, help="Exit 1 below this mean score.")]
Output = Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Also save the run file here.")]
RunsRoot = Annotated[Path, Option(metavar="DIR", help="Where runs are saved.")]
LogDir = Annotated[Path | None, Option(metavar="DIR", help="Put traces here, not beside the run file.")]
NoRawCapture = Annotated[bool, Option("--no-raw-capture", help="Leave the platform's replies out of traces.")]
Otel = Annotated[bool, Option("--otel", help="Export the run to OTEL_EXPORTER_OTLP_ENDPOINT.")]


class _BareResume(TyperCommand):
    """Lets `--resume` stand without a value, which Typer has no way to declare."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        pairs = zip_longest(args, args[1:], fillvalue="-")
        return super().parse_args(ctx, [a + "=" * (a == "--resume" and after.startswith("-")) for a, after in pairs])


@app.command(cls=_BareResume)
def run_benchmark(
    benchmark: Benchmark = None,
    arena: Arena = False,
    arena_if_no_key: ArenaIfNoKey = False,
    seed: Seed = None,
    smoke: Annotated[bool, Option("--smoke", help="The first five tasks, with 180 s each.")] = False,
    max_trials: Annotated[int | None, Option(metavar="N", min=1, help="Only the first N tasks.")] = None,
    runs: Annotated[int, Option(metavar="N", min=1, max=1000, help="Make N separate runs.")] = 1,
    parallel_iterations: Annotated[bool, Option(help="Make those runs at the same time.")] = True,
    resume: Annotated[
        str | None, Option(metavar="[RUN_ID]", help="Finish a run; by default the last open one.")
    ] = None,
    engine: Engine = "auto",
    model: Model = None,
    max_cost: MaxCost = None,
    max_inflight_llm: MaxInflight = None,
    max_steps: MaxSteps = None,
    skills: Skills = None,
    max_parallel: MaxParallel = None,
    dry_run: DryRun = False,
    fail_under: FailUnder = None,
    output: Output = None,
    runs_root: RunsRoot = Path("runs"),
    log_dir: LogDir = None,
    no_raw_capture: NoRawCapture = False,
    otel: Otel = False,
) -> None:
    """Run a benchmark, submit it and show the score."""
    _launch(locals())


@app.command()
def run_task(
    task_id: Annotated[list[str], Option(metavar="ID", help="A task, such as t01. May be repeated.")],
    benchmark: Benchmark = None,
    arena: Arena = False,
    arena_if_no_key: ArenaIfNoKey = False,
    seed: Seed = None,
    engine: Engine = "auto",
    model: Model = None,
    max_cost: MaxCost = None,
    max_inflight_llm: MaxInflight = None,
    max_steps: MaxSteps = None,
    skills: Skills = None,
    max_parallel: MaxParallel = None,
    dry_run: DryRun = False,
    fail_under: FailUnder = None,
    output: Output = None,
    runs_root: RunsRoot = Path("runs"),
    log_dir: LogDir = None,
    no_raw_capture: NoRawCapture = False,
    otel: Otel = False,
) -> None:
    """Run only some tasks, and print each result as JSON."""
    _launch(locals())


def _launch(flags: dict[str, Any]) -> None:
    from bitgn_agent.cli.flags import Flags
    from bitgn_agent.cli.launch import launch

    raise typer.Exit(launch(Flags(**flags)))
