"""A trial's events on disk, one JSON object a line."""

import codecs
import contextlib
import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from bitgn_agent.core.events import TRACE_VERSION, Event, Started


class TraceWriter:
    """A Log that appends to a file. After a failure it tells `on_error` once, and writes no more.

    The file is open only while a line is written, so a thousand trials need no thousand descriptors.
    """

    def __init__(self, path: Path, on_error: Callable[[OSError], None] = lambda _: None) -> None:
        self.path, self._on_error, self._broken = path, on_error, False
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b") as file:
                if file.tell():
                    file.seek(-1, os.SEEK_END)
                    if file.read(1) != b"\n":
                        file.write(b"\n")  # so that a torn line does not swallow the next
        except OSError as error:
            self._break(error)

    def __call__(self, event: Event) -> None:
        if self._broken:
            return
        try:
            with open(self.path, "ab") as file:
                file.write(_line(event))
        except OSError as error:
            self._break(error)

    def _break(self, error: OSError) -> None:
        self._broken = True
        self._on_error(error)


def read_trace(path: Path) -> list[Event]:
    """A trace's events. Torn lines and unknown events are skipped; a newer format is a ValueError."""
    events: list[Event] = []
    with path.open("rb") as file:
        for line in file:
            with contextlib.suppress(ValidationError):
                events.append(_events().validate_json(line.removeprefix(codecs.BOM_UTF8)))
    for event in events:
        if isinstance(event, Started) and event.version > TRACE_VERSION:
            raise ValueError(f"{path} is a version {event.version} trace; upgrade bitgn-agent to read it")
    return events


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def _line(event: Event) -> bytes:
    try:
        return event.model_dump_json().encode() + b"\n"
    except PydanticSerializationError:  # half a surrogate pair, which UTF-8 cannot hold
        return json.dumps(event.model_dump(), ensure_ascii=False, default=str).encode(errors="replace") + b"\n"
