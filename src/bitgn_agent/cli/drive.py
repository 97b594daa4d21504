"""The commands that put a model at the wheel."""

import typer

app = typer.Typer()
