"""Reading the JSON files that users hand us, and saying what is wrong with one."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bitgn_agent.protocol.directory.files import decode

MAX_BYTES = 64 * 2**20


class BadInput(ValueError):
    """A file or name that can't be used. The text is one sentence that names the cause."""


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file's text, however an editor saved it."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise BadInput(f"{path} is larger than {limit:,} bytes.")
    return decode(data)


def read_json(path: Path) -> Any:
    """A JSON file's value."""
    text = read_text(path)
    try:
        return json.loads(text)
    except RecursionError:
        raise BadInput(f"{path} is nested too deeply.") from None
    except ValueError as error:
        raise BadInput(f"{path} is not JSON: {error}.") from None


def misfit(path: Path, error: ValidationError) -> BadInput:
    """The first field of a file that does not fit its format."""
    first = error.errors()[0]
    return BadInput(f"{path}: {'.'.join(map(str, first['loc'])) or 'the whole file'}: {first['msg']}.")
