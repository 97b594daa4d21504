"""The commands that look into past runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bitgn_agent.cli import printing
from bitgn_agent.cli.errors import fail, say

if TYPE_CHECKING:
    from bitgn_agent.reports.history import History, Run

app = typer.Typer()

_RUN = "A run's folder, file or id, a peer's file, `latest` or `previous`."
RunName = Annotated[str, Argument(metavar="RUN", help=_RUN)]
TaskId = Annotated[str, Argument(metavar="TASK", help="A task id, such as t04.")]
RunsRoot = Annotated[Path, Option(metavar="DIR", help="Where runs are saved.")]
Side = Annotated[list[str] | None, Option(metavar="RUN", help="A run, or a folder of runs. May be repeated.")]
SHOWN_CALLS = 60


@app.command()
def triage(
    run: Annotated[str | None, Argument(metavar="[RUN]", help=f"{_RUN} [default: latest]")] = None,
    before: Side = None,
    after: Side = None,
    runs_root: RunsRoot = Path("runs"),
) -> None:
    """Group a run's losses by cause and family, or compare runs."""
    from bitgn_agent.reports import history
    from bitgn_agent.reports.triage import Line, changes, losses

    def side(names: list[str]) -> list["Run"]:
        found = (run for name in names for run in _told(history.find_all(name, runs_root)))
        return list({(run.record.run_id, run.record.started_at): run for run in found}.values())

    if bool(before) != bool(after) or (run and before):
        fail("Give either one run, or both --before and --after.")
    with printing.explained():
        if before and after:
            lines = list(changes(side(before), side(after)))
        else:
            lines = [line for found in side([run or "latest"]) for line in (*losses(found), Line(0, ""))][:-1]
        for depth, text in lines:
            printing.line(text, depth, bold=not depth)


@app.command()
def report(
    benchmark_id: Annotated[str | None, Option(metavar="ID", help="Only this benchmark.")] = None,
    runs_root: RunsRoot = Path("runs"),
    runs_dir: Annotated[Path | None, Option(metavar="DIR", help="Read the runs in this folder only.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Write the page here.")] = None,
) -> None:
    """Write an HTML page of each benchmark's runs."""
    from bitgn_agent.reports import history, page

    with printing.explained():
        runs = _told(history.scan(runs_dir or runs_root))
        present = sorted({run.record.benchmark for run in runs})
        chosen = [name for name in present if benchmark_id in (None, name, name.replace("/", "__"))]
        if not present:
            fail(f"There is no run in {runs_dir or runs_root} yet; make one with run-benchmark.")
        if not chosen or (output and len(chosen) > 1):
            fail(f"Choose one benchmark with --benchmark-id: there are runs of {', '.join(present)}.")
        for name in chosen:
            own = [run for run in runs if run.record.benchmark == name]
            printing.line(str(page.write(name, own, output or page.default_path(runs_root, name))))


@app.command()
def trace(
    run: RunName,
    task: TaskId,
    full: Annotated[bool, Option("--full", help="Show every call, and the conversations with models.")] = False,
    runs_root: RunsRoot = Path("runs"),
) -> None:
    """Tell how one trial was read and decided, and on what evidence."""
    from bitgn_agent.reports import causes, history, story

    with printing.explained():
        found = history.find(run, runs_root)
        trial = found.trial(task)
        events, standing = found.events(trial), causes.standing(trial, found.record)
        score = f" ({trial.score or 0:.2f})" if standing == "partial" else ""
        printing.line(f"{trial.task_id} of {found.record.run_id}: {standing}{score}", bold=True)
        printing.rows([*story.tell(trial, events), ("Trace", str(found.trace_path(trial) or "none to be read"))])
        spans = story.timeline(events)
        shown = spans if full else spans[:SHOWN_CALLS]
        if spans:
            print(f"\n{'at ms':>8} {'took':>7}  call")
        for span in shown:
            print(f"{span.start:8.0f} {span.length:7.1f}", end="", flush=True)
            printing.line(f"{span.op} {span.what}" + f" [{span.error}]" * bool(span.error), depth=1)
        if len(shown) < len(spans):
            printing.line(f"... and {len(spans) - len(shown)} more; --full shows them")
        for message in story.conversations(events) if full else ():
            printing.line("")
            printing.rows([message])


def _told(history: "History") -> list["Run"]:
    """The runs, once each file that is not one has been named."""
    for sentence in history.skipped:
        say(f"Skipped: {sentence}")
    return history.runs
