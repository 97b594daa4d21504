"""The commands that work on a folder, without the platform."""

import typer

app = typer.Typer()
