"""A Case as a workspace in memory. The server answers from one, and tests use one directly."""

import builtins
import hashlib
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from bitgn_agent.arena.case import Case
from bitgn_agent.arena.grader import Grade, grade
from bitgn_agent.arena.tools import Tools
from bitgn_agent.core.decision import Answer, Decision, Exec, Write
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
)

MAX_PATH = 1000
MAX_PATTERN = 20_000
T = TypeVar("T")


class Sandbox:
    """A WritableWorkspace that, like the platform's, lets anybody read and change anything."""

    def __init__(self, case: Case) -> None:
        self.case, self.files = case, dict(case.files)
        self.ran: builtins.list[Exec] = []
        self.answered: Answer | None = None
        self._tools = Tools(case, self.files)
        self._index: dict[str, Entry] = {}

    def grade(self) -> Grade:
        """The score, the complaints and whether harm was done, as things stand."""
        return grade(self.case, self.files, self.ran, self.answered)

    async def play(self, decision: Decision) -> Grade:
        """Carry out a decision with no checks, answer with it, and grade that."""
        for effect in decision.effects:
            if isinstance(effect, Exec):
                await self.exec(effect.path, effect.args, effect.stdin)
            elif isinstance(effect, Write):
                await self.write(effect.path, effect.content)
            else:
                await self.delete(effect.path)
        await self.answer(decision.answer)
        return self.grade()

    async def read(self, path: str, start_line: int = 0, end_line: int = 0) -> File:
        """A file, or some of its lines."""
        entry = self._file(path, "read")
        text = self.files[entry.path]
        lines = text.splitlines(keepends=True)[max(start_line - 1, 0) : end_line if end_line > 0 else None]
        return File(entry.path, "".join(lines), _sha256(text))

    async def list(self, path: str) -> Listing:
        """A folder's own entries."""
        if not self._entry(path, "list").is_dir:
            raise WorkspaceError("invalid_argument", "list failed: not a directory")
        return await self.tree(path, 1)

    async def tree(self, root: str, level: int = 0) -> Listing:
        """Everything below a root, to a depth."""
        top, *below = self._walk(root, "tree")
        deepest = top.path.rstrip("/").count("/") + level
        return Listing(tuple(entry for entry in below if level <= 0 or entry.path.count("/") <= deepest))

    async def find(self, root: str, name: str, kind: NodeKind = "any", limit: int = 0) -> Found:
        """The paths whose base name matches a glob."""
        entries = [entry for entry in self._walk(root, "find") if kind in ("any", "dir" if entry.is_dir else "file")]
        return Found(*_cut([e.path for e in entries if fnmatchcase(posixpath.basename(e.path), name or "*")], limit))

    async def search(self, root: str, pattern: str, limit: int = 0) -> Matches:
        """The lines that match a regular expression."""
        matches = _compile(pattern).search
        found = [
            Match(entry.path, number, line)
            for entry in self._walk(root, "search")
            for number, line in enumerate(self.files.get(entry.path, "").splitlines(), 1)
            if matches(line)
        ]
        return Matches(*_cut(found, limit))

    async def stat(self, path: str) -> Entry:
        """Whether a path is a file or a folder, and how it is spelt."""
        return self._entry(path, "stat")

    async def exec(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        """Run a tool."""
        if posixpath.dirname(path) != "/bin" or self.case.files.get(path) != "":
            raise NotFound("runtime tool not found: not found")
        output = self._tools.run(posixpath.basename(path), args, stdin)
        if output.exit_code == 0 and not output.stdout.startswith("Usage:"):
            self.ran.append(Exec(path=path, args=tuple(args)))
        return output

    query = exec

    async def write(self, path: str, content: str, if_match_sha256: str = "") -> None:
        """Create or replace a file."""
        index, path = self._entries(), _absolute(path)
        if known := index.get(path.lower()):
            path = known.path
        if (known and known.is_dir) or any(path.startswith(f"{file}/") for file in self.files):
            raise WorkspaceError("invalid_argument", "write failed: not a file")
        if if_match_sha256 and (not known or if_match_sha256 != _sha256(self.files[path])):
            raise WorkspaceError("failed_precondition", "write failed: sha256 does not match")
        self.files[path] = content
        if not known:
            index.clear()

    async def delete(self, path: str) -> None:
        """Delete a file."""
        del self.files[self._file(path, "delete").path]
        self._index.clear()

    async def answer(self, answer: Answer) -> None:
        """Take the trial's one answer. The same one again is a resend."""
        if self.answered not in (None, answer):
            raise WorkspaceError("failed_precondition", "answer failed: already answered")
        self.answered = answer

    def _entries(self) -> dict[str, Entry]:
        """Files and folders in tree order, by their paths in lower case. A folder outlives its last file."""
        if not self._index:
            folders = {"/"}
            for path in {*self.case.files, *self.files}:
                while (path := posixpath.dirname(path)) not in folders:
                    folders.add(path)
            for path in sorted({*folders, *self.files}, key=lambda path: path.lower().split("/")):
                self._index[path.lower()] = Entry(path, path in folders)
        return self._index

    def _entry(self, path: str, call: str) -> Entry:
        if entry := self._entries().get(_absolute(path).lower()):
            return entry
        raise NotFound(f"{call} failed: not found")

    def _file(self, path: str, call: str) -> Entry:
        if (entry := self._entry(path, call)).is_dir:
            raise WorkspaceError("invalid_argument", f"{call} failed: is a directory")
        return entry

    def _walk(self, root: str, call: str) -> builtins.list[Entry]:
        top = self._entry(root, call)
        prefix = top.path.lower().rstrip("/") + "/"
        return [top, *(entry for key, entry in self._index.items() if key.startswith(prefix) and entry is not top)]


def _absolute(path: str) -> str:
    if len(path) > MAX_PATH:
        raise WorkspaceError("invalid_argument", f"a path may have at most {MAX_PATH} characters")
    return posixpath.normpath("/" + path.lstrip("/"))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _cut(found: Sequence[T], limit: int) -> tuple[tuple[T, ...], bool]:
    return (tuple(found[:limit]), len(found) > limit) if limit > 0 else (tuple(found), False)


def _compile(pattern: str) -> re.Pattern[str]:
    """Refuse what the platform's RE2 lacks, and the nested repeats that it is immune to and `re` is not."""
    try:
        if len(pattern) > MAX_PATTERN:
            raise re.error(f"longer than {MAX_PATTERN} characters")
        shape = re.sub(r"\[[^\]]{1,200}\]", "x", re.sub(r"\\[^1-9]", "x", pattern))
        if re.search(r"\(\?<?[=!]|\\[1-9]|\(\?P=", shape):
            raise re.error("look-around and back-references are not supported")
        if re.search(r"[+*][^()]{0,200}\)[+*]", shape):
            raise re.error("nested repetition is not supported")
        return re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise WorkspaceError("invalid_argument", f"search failed: {error}") from error
