"""The commands that look into past runs."""

import typer

app = typer.Typer()
