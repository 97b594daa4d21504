"""A trial's files and tools, whether they are reached over the wire, on disk or from a recording."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from bitgn_agent.core.decision import Answer

NodeKind = Literal["file", "dir", "any"]


class WorkspaceError(Exception):
    """A call failed. `code` is the Connect code in lower case, such as `invalid_argument`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


class NotFound(WorkspaceError):
    """There is no such path or tool."""

    def __init__(self, message: str) -> None:
        super().__init__("not_found", message)


class Unconfirmed(WorkspaceError):
    """A change got no verdict. It may have happened, and after `deadline_exceeded` it still may."""


@dataclass(frozen=True, slots=True)
class File:
    """A file's text, or the lines asked for. `sha256` covers the whole file."""

    path: str
    content: str
    sha256: str = ""


@dataclass(frozen=True, slots=True)
class Entry:
    """A file or folder, by its absolute path as the workspace spells it."""

    path: str
    is_dir: bool = False


@dataclass(frozen=True, slots=True)
class Listing:
    """Everything below a root, flat and in tree order, without the root itself."""

    entries: tuple[Entry, ...]
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class Found:
    """The paths whose base name matches a glob."""

    paths: tuple[str, ...]
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    """One matching line; lines count from 1."""

    path: str
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Matches:
    """The lines that match a pattern."""

    matches: tuple[Match, ...]
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class Output:
    """What a tool printed. A tool's own failure is an exit code, not an exception."""

    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""


def digest(text: str) -> str:
    """The SHA-256 of a file's text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Workspace(Protocol):
    """The calls that change nothing, and so may be retried and hedged. Each raises only WorkspaceError."""

    async def read(self, path: str, start_line: int = 0, end_line: int = 0) -> File: ...

    async def list(self, path: str) -> Listing: ...

    async def tree(self, root: str, level: int = 0) -> Listing: ...

    async def find(self, root: str, name: str, kind: NodeKind = "any", limit: int = 0) -> Found: ...

    async def search(self, root: str, pattern: str, limit: int = 0) -> Matches: ...

    async def stat(self, path: str) -> Entry: ...

    async def query(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        """Run a tool that the caller knows to change nothing."""
        ...


class WritableWorkspace(Workspace, Protocol):
    """For the guard alone. A change is tried once, never hedged, and raises Unconfirmed on any passing fault."""

    async def exec(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output: ...

    async def write(self, path: str, content: str, if_match_sha256: str = "") -> None: ...

    async def delete(self, path: str) -> None: ...

    async def answer(self, answer: Answer) -> None:
        """Submit the trial's one answer, resending it unchanged after a passing fault."""
        ...
