"""The commands that put a model at the wheel."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from bitgn_agent.cli import printing
from bitgn_agent.cli.errors import fail, say
from bitgn_agent.cli.offline import MAX_INSTRUCTION_BYTES, ContextDate
from bitgn_agent.cli.run import Benchmark, Model, Skills

app = typer.Typer()


@app.command()
def mcp(
    url: Annotated[
        str | None, typer.Argument(metavar="[URL]", envvar="VAULT_HARNESS_URL", help="A trial's URL.")
    ] = None,
    workspace: Annotated[Path | None, Option(metavar="DIR", help="A shop's folder, in place of a trial.")] = None,
    instruction: Annotated[
        str, Option(metavar="TEXT", envvar="BITGN_INSTRUCTION", help="The request. Without one, `context` takes it.")
    ] = "",
    instruction_file: Annotated[Path | None, Option(metavar="FILE", help="Read the request from a file.")] = None,
    user: Annotated[str | None, Option(metavar="ID", help="The caller in a folder.")] = None,
    roles: Annotated[str | None, Option(metavar="A,B", help="That user's roles.")] = None,
    context_date: ContextDate = None,
    apply: Annotated[bool, Option("--apply", help="Make changes in the folder, not only in memory.")] = False,
    no_workflows: Annotated[bool, Option("--no-workflows", help="Offer only the raw tools.")] = False,
    skills: Skills = None,
    trace: Annotated[Path | None, Option(metavar="FILE", help="Append the events to this file.")] = None,
) -> None:
    """Serve the tools and the guard to an MCP host, on standard input and output."""
    if bool(url) == bool(workspace):
        fail("Give either a trial's URL (or VAULT_HARNESS_URL) or --workspace DIR.")
    if url and (user or roles or context_date or apply):
        fail("--user, --roles, --context-date and --apply are for --workspace; a trial has its own.")
    import asyncio

    from bitgn_agent.api import open_folder
    from bitgn_agent.cli.model_settings import is_web_address, load_model_settings
    from bitgn_agent.cli.settings import env_file
    from bitgn_agent.core.events import Log
    from bitgn_agent.core.workspace import WritableWorkspace
    from bitgn_agent.mcp.server import serve
    from bitgn_agent.mcp.session import Session
    from bitgn_agent.protocol.capture import Recorded
    from bitgn_agent.protocol.remote import RemoteWorkspace
    from bitgn_agent.protocol.trace import TraceWriter
    from bitgn_agent.reports.inputs import read_text

    if url and not is_web_address(url):
        fail("The trial's URL must be an http or https address: the harness_url that StartTrial gives.")
    with printing.explained():
        settings = load_model_settings(env_file(), skills=skills, workflows=False if no_workflows else None)
        if instruction_file and not (instruction := read_text(instruction_file, MAX_INSTRUCTION_BYTES)).strip():
            fail(f"{instruction_file} is empty.")
        opened: WritableWorkspace = (
            open_folder(workspace, user, roles.replace(",", " ").split() if roles else None, context_date, apply)
            if workspace
            else RemoteWorkspace(str(url))
        )
        log: Log = TraceWriter(trace, lambda error: say(f"{trace}: {error.strerror}.")) if trace else lambda _: None
        asyncio.run(serve(Session(Recorded(opened, log), settings, log, instruction, reusable=bool(workspace))))


@app.command()
def doctor(benchmark: Benchmark = None, model: Model = None) -> None:
    """Check the settings, the platform and each model, without starting a run."""
    import asyncio

    from bitgn_agent.cli.checkup import check_up
    from bitgn_agent.cli.model_settings import load_model_settings
    from bitgn_agent.cli.settings import env_file, load_run_settings

    with printing.explained():
        run, models = load_run_settings(env_file(), benchmark=benchmark), load_model_settings(env_file(), model=model)
        findings = asyncio.run(check_up(run, models))
    printing.rows((finding.subject, f"{'ok' if finding.ok else 'FAILED'}: {finding.text}") for finding in findings)
    raise typer.Exit(not all(finding.ok for finding in findings))
