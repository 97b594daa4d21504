"""Printing reports, whose text comes from tasks, graders and documents and must stay text."""

import contextlib
import sys
from collections.abc import Iterable, Iterator

import typer

from bitgn_agent.cli.errors import fail, plain

MAX_LINE_CHARS = 4000
MAX_ROW_LINES = 1000


def line(text: str, depth: int = 0, bold: bool = False) -> None:
    """One line, whatever the text holds."""
    typer.secho(_encodable("  " * depth + plain(text, MAX_LINE_CHARS)), bold=bold or None)


def rows(labelled: Iterable[tuple[str, str]]) -> None:
    """Labels in a column, with each text's lines beside its label, so that none can pass for a row of its own."""
    for label, text in labelled:
        lines = text.splitlines()
        more = [f"... and {len(lines) - MAX_ROW_LINES} more lines"] * (len(lines) > MAX_ROW_LINES)
        for number, part in enumerate(lines[:MAX_ROW_LINES] + more):
            head = typer.style(f"{'' if number else label:<10}", dim=True)
            typer.echo(f"{head} {_encodable(plain(part, MAX_LINE_CHARS))}")


def _encodable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turn a bad file, name or setting into one sentence and exit code 2."""
    from bitgn_agent.core.workspace import WorkspaceError
    from bitgn_agent.models.settings import SetupError
    from bitgn_agent.reports.inputs import BadInput
    from bitgn_agent.runs.plan import UsageError

    try:
        yield
    except (BadInput, SetupError, UsageError) as error:
        fail(str(error))
    except WorkspaceError as error:
        fail(f"{error.message}.")
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader, such as `head`, has had enough.
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}.")
