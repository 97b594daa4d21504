"""The `bitgn-agent` command. Each module's commands import their machinery only when they run."""

import io
import sys
from typing import Annotated

import typer

from bitgn_agent.cli import drive, offline, review, run, serve
from bitgn_agent.cli.errors import fail

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (run, review, offline, drive, serve):
    app.add_typer(module.app)


@app.callback(invoke_without_command=True)
def about(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """An agent for the BitGN ECOM benchmarks: code decides what it can prove, a model takes the rest."""
    if version:
        from importlib import metadata

        print(f"bitgn-agent {metadata.version('bitgn-agent')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    """Run the command line; bad usage is one sentence."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # outside text need not fit the terminal's encoding
    try:
        code = app(prog_name="bitgn-agent", standalone_mode=False)
    except typer.Abort:
        fail("Interrupted.", 1)
    except typer.TyperException as error:
        fail(error.format_message())
    raise SystemExit(code if isinstance(code, int) else 0)
