"""The command that serves the arena."""

import typer

app = typer.Typer()
