"""A workspace over a folder on disk, which behaves as the platform's runtime does and never reaches outside."""

import asyncio
import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TypeVar

from pydantic_core import SchemaError, SchemaValidator, core_schema

from bitgn_agent.core.decision import Answer
from bitgn_agent.core.workspace import (
    Entry,
    File,
    Found,
    Listing,
    Match,
    Matches,
    NodeKind,
    NotFound,
    Output,
    WorkspaceError,
    digest,
)
from bitgn_agent.protocol.directory.files import Files
from bitgn_agent.protocol.directory.sql import Sql
from bitgn_agent.protocol.directory.tools import USAGE, Tools

MAX_PATH_CHARS = 1024
MAX_PATH_DEPTH = 64
_T = TypeVar("_T")


class DirectoryWorkspace:
    """A folder as one trial's workspace. Changes stay in memory, in `files.changes`, unless `apply` is set.

    A folder that has tools of its own in `bin/` offers those; any other gets all that are served here.
    """

    def __init__(
        self,
        root: Path | Files,
        user: str = "anonymous",
        roles: Sequence[str] = ("GUEST",),
        now: datetime | str | None = None,
        apply: bool = False,
    ) -> None:
        self.files = root if isinstance(root, Files) else Files(root, apply)
        self.answered: Answer | None = None
        now = datetime.fromisoformat(now) if isinstance(now, str) else now or datetime.now(UTC)
        self._tools, self._sql = Tools(self.files, user, roles, now), Sql(self.files.databases)
        own = any(self.files.spelt(f"/bin/{name}") for name in USAGE)
        for name in (*(("id", "date") if own else USAGE), *(["sql"] if self.files.databases else [])):
            self.files.add(self.files.place(f"/bin/{name}"), "")

    async def read(self, path: str, start_line: int = 0, end_line: int = 0) -> File:
        path = self._existing("read", path)
        if self.files.is_folder(path):
            raise WorkspaceError("invalid_argument", "read failed: is a directory")
        text = self.files.text(path)
        lines = re.findall(r".*\n|.+", text)[max(start_line - 1, 0) : end_line or None]
        return File(path, "".join(lines), digest(text))

    async def list(self, path: str) -> Listing:
        if not self.files.is_folder(self._existing("list", path)):
            raise WorkspaceError("invalid_argument", "list failed: not a directory")
        return await self.tree(path, 1)

    async def tree(self, root: str, level: int = 0) -> Listing:
        paths = self.files.below(self._existing("tree", root), level)
        return Listing(tuple(Entry(path, self.files.is_folder(path)) for path in paths))

    async def find(self, root: str, name: str, kind: NodeKind = "any", limit: int = 0) -> Found:
        root = self._existing("find", root)
        paths = (p for p in (root, *self.files.below(root)) if fnmatch.fnmatchcase(posixpath.basename(p) or "/", name))
        return Found(*capped((p for p in paths if kind == "any" or self.files.is_folder(p) == (kind == "dir")), limit))

    async def search(self, root: str, pattern: str, limit: int = 0) -> Matches:
        wanted = matcher(pattern)
        lines = (line for path in self.searched(root) for line in self.lines(path))
        return Matches(*capped((line for line in lines if wanted(line.text)), limit))

    async def stat(self, path: str) -> Entry:
        path = self._existing("stat", path)
        return Entry(path, self.files.is_folder(path))

    async def query(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self.exec(path, args, stdin)

    async def exec(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        folder, name = posixpath.split((self.files.spelt(path) or "").lower())
        if folder != "/bin":
            raise NotFound("runtime tool not found: not found")
        if name == "sql" and self.files.databases:
            return await asyncio.to_thread(self._sql.run, args, stdin)
        if name not in USAGE:
            return Output(1, stderr=f"{name}: a folder on disk does not serve this tool\n")
        return self._tools.run(name, args, stdin)

    async def write(self, path: str, content: str, if_match_sha256: str = "") -> None:
        if len(path) > MAX_PATH_CHARS or path.count("/") > MAX_PATH_DEPTH:
            raise WorkspaceError("invalid_argument", "write failed: the path is too long")
        path = self._changeable("write", self.files.place(path))
        if if_match_sha256 and if_match_sha256 != digest(self.files.text(path) if self.files.spelt(path) else ""):
            raise WorkspaceError("failed_precondition", "write failed: the file has changed")
        self.files.put(path, content)

    async def delete(self, path: str) -> None:
        self.files.put(self._changeable("delete", self._existing("delete", path)), None)

    async def answer(self, answer: Answer) -> None:
        if self.answered not in (None, answer):
            raise WorkspaceError("invalid_argument", "answer was already provided")
        self.answered = answer

    def searched(self, root: str) -> Sequence[str]:
        """The files that a Search of this root covers, in order."""
        root = self._existing("search", root)
        return [path for path in (root, *self.files.below(root)) if not self.files.is_folder(path)]

    def lines(self, path: str) -> Iterator[Match]:
        """A file's lines, numbered."""
        text = self.files.text(path)
        return (Match(path, n, line) for n, line in enumerate(text.removesuffix("\n").split("\n"), 1) if text)

    def _existing(self, op: str, path: str) -> str:
        spelt = self.files.spelt(path)
        if spelt is None:
            raise NotFound(f"{op} failed: not found")
        return spelt

    def _changeable(self, op: str, path: str) -> str:
        if self.files.is_folder(path):
            raise WorkspaceError("invalid_argument", f"{op} failed: is a directory")
        if path.lower().startswith("/bin/"):
            raise WorkspaceError("permission_denied", f"{op} failed: path is read-only")
        return path


def matcher(pattern: str) -> Callable[[str], bool]:
    """A Search pattern on pydantic's Rust engine, which like the platform's RE2 runs in linear time."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")).isinstance_python
    except (SchemaError, UnicodeError) as error:
        raise WorkspaceError("invalid_argument", f"invalid pattern: {str(error).splitlines()[-1].strip()}") from None


def capped(items: Iterable[_T], limit: int) -> tuple[tuple[_T, ...], bool]:
    """The items up to a limit (0 for none), and whether any were cut."""
    found = tuple(islice(items, limit + 1) if limit > 0 else items)
    return (found[:limit], True) if 0 < limit < len(found) else (found, False)
