"""A saved trial as a workspace: its files on disk, and the recorded calls for whatever was seen only in part.

A changed agent asks other questions, so answers are worked out from what is known and not looked up by request.
Whatever can't be known is noted in `gaps`: a Read or a query then fails, and a Search or listing gives what is known.
"""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from pydantic import TypeAdapter

from bitgn_agent.core.events import Call
from bitgn_agent.core.workspace import Entry, File, Found, Listing, Match, Matches, NodeKind, Output, WorkspaceError
from bitgn_agent.protocol.directory import DirectoryWorkspace
from bitgn_agent.protocol.directory.files import Files, clean, decode
from bitgn_agent.protocol.directory.tools import USAGE

_T = TypeVar("_T")
_CHANGES = ("exec", "write", "delete")
_REPLIES: dict[str, TypeAdapter[Any]] = {
    op: TypeAdapter(kind)
    for op, kind in {
        "read": File, "list": Listing, "tree": Listing, "find": Found, "search": Matches, "stat": Entry,
        "query": Output, "exec": Output,
    }.items()
}  # fmt: skip


def _key(op: str, *arguments: object) -> str:
    """Spacing is no part of a question, so a reformatted SQL query still finds its reply."""
    return json.dumps([op, *(" ".join(a.split()) if op == "query" and isinstance(a, str) else a for a in arguments)])


class Recording:
    """What a trial's calls show of its workspace as it was before any change. Raises ValidationError."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.texts: dict[str, str] = {}
        self.lines = defaultdict[str, dict[int, str]](dict)
        self.entries: set[Entry] = set()
        self.listed: set[str] = set()
        """The folders whose children are all known, in lower case."""
        self.replies: dict[str, Any] = {}
        self.aftermath: dict[str, list[File]] = {}
        """The files read between each recorded exec and the next change."""
        self._calls = calls
        changed = False
        for index, call in enumerate(calls):
            changed = changed or call.op in _CHANGES
            if (reply := self._reply(call)) is not None:
                self._note(index, call, reply)
                if not changed:
                    self._learn(call, reply)

    @staticmethod
    def _reply(call: Call) -> Any:
        return _REPLIES[call.op].validate_python(call.response) if call.op in _REPLIES and call.response else None

    def _note(self, index: int, call: Call, reply: Any) -> None:
        key = _key(call.op, *call.request.values())
        self.replies.setdefault(key, reply)
        if call.op == "exec":
            later = takewhile(lambda other: other.op not in _CHANGES, self._calls[index + 1 :])
            self.aftermath[key] = [self._reply(other) for other in later if _is_whole_read(other)]

    def _learn(self, call: Call, reply: Any) -> None:
        match reply:
            case File() if _is_whole_read(call):
                self.texts.setdefault(clean(reply.path), reply.content)
            case Output(exit_code=0) if (path := _catted(call)) is not None:
                self.texts.setdefault(path, reply.stdout)
            case File():
                self.entries.add(Entry(reply.path))
            case Entry():
                self.entries.add(reply)
            case Matches():
                for match in reply.matches:
                    self.lines[match.path][match.line] = match.text
                    self.entries.add(Entry(match.path))
            case Found() if call.request.get("kind") == "file":
                self.entries.update(map(Entry, reply.paths))
            case Listing():
                self.entries.update(reply.entries)
                self.listed |= set() if reply.truncated else _opened(call, reply)


def _is_whole_read(call: Call) -> bool:
    whole = call.request.get("start_line", 0) in (0, 1) and not call.request.get("end_line")
    return call.op == "read" and whole and call.response is not None


def _catted(call: Call) -> str | None:
    match call.request:
        case {"path": "/bin/cat", "args": [str(path)]} if path.startswith("/"):
            return clean(path)
    return None


def _opened(call: Call, reply: Listing) -> set[str]:
    """The folders that a listing looked into, in lower case."""
    root = clean(str(call.request.get("root") or call.request.get("path") or "/"))
    level = call.request.get("level", 1)
    depth = root.rstrip("/").count("/") + level if isinstance(level, int) and level else float("inf")
    return {
        root.lower(),
        *(entry.path.lower() for entry in reply.entries if entry.is_dir and entry.path.count("/") < depth),
    }


class _KnownFiles(Files):
    """The folder's files, and without content those that the trial saw only by name."""

    def __init__(self, root: Path, recording: Recording, gaps: dict[str, None], apply: bool) -> None:
        super().__init__(root, apply)
        self._recorded, self._gaps, self.unread = recording.texts, gaps, set[str]()
        read = {path.lower() for path in recording.texts}
        for entry in recording.entries:
            path = clean(entry.path)
            if entry.is_dir:
                self.add_folder(path)
            elif not self.spelt(path) and path.lower() not in read:  # A file that was read and is gone was removed.
                is_tool = posixpath.dirname(path) == "/bin" and "." not in path
                self.add(path, "" if is_tool else None)
                self.unread |= set() if is_tool else {path}

    def load(self, path: str) -> str:
        if path in self.unread:
            self.lack(f"read {path}")
        text, recorded = super().load(path), self._recorded.get(path, "")
        # An unedited file keeps the BOM and line ends that the agent met.
        return recorded if text == decode(recorded.encode(errors="replace")) else text

    def original(self, path: str) -> str | None:
        return "(never recorded)" if path in self.unread else super().original(path)

    def put(self, path: str, text: str | None) -> None:
        super().put(path, text)
        self.unread.discard(path)

    def lack(self, what: str) -> NoReturn:
        self._gaps[what] = None
        raise WorkspaceError("failed_precondition", f"never recorded: {what}")


class ReplayWorkspace(DirectoryWorkspace):
    """A folder completed by a recording. With no calls, the folder is taken to be whole."""

    def __init__(
        self,
        root: Path,
        calls: Sequence[Call],
        user: str,
        roles: Sequence[str],
        now: datetime | None,
        apply: bool = False,
    ) -> None:
        self.gaps: dict[str, None] = {}
        """The calls that asked for something never recorded, in order."""
        self._whole, self._recording = not calls, Recording(calls)
        self._known = _KnownFiles(root, self._recording, self.gaps, apply)
        super().__init__(self._known, user, roles, now)

    async def read(self, path: str, start_line: int = 0, end_line: int = 0) -> File:
        unread = self.files.spelt(path) in self._known.unread
        recorded = self._recorded(File, "read", path, start_line, end_line) if unread else None
        return recorded or await super().read(path, start_line, end_line)

    async def tree(self, root: str, level: int = 0) -> Listing:
        recorded = self._recorded(Listing, "tree", root, level)
        if recorded and recorded.truncated:
            return recorded
        listing = await super().tree(root, level)
        if not self._is_listed(root, level):
            self.gaps[f"tree {root}"] = None
        return listing

    async def find(self, root: str, name: str, kind: NodeKind = "any", limit: int = 0) -> Found:
        found = await super().find(root, name, kind, limit)
        if self._is_listed(root):
            return found
        if (recorded := self._recorded(Found, "find", root, name, kind, limit)) is None:
            self.gaps[f"find {root} {name}"] = None
        return recorded or found

    async def search(self, root: str, pattern: str, limit: int = 0) -> Matches:
        recorded = self._recorded(Matches, "search", root, pattern, limit)
        if recorded and recorded.truncated:
            return recorded
        if not recorded and (self._known.unread.intersection(self.searched(root)) or not self._is_listed(root)):
            self.gaps[f"search {root} {pattern}"] = None
        return await super().search(root, pattern, limit)

    def lines(self, path: str) -> Iterator[Match]:
        if path not in self._known.unread:
            return super().lines(path)
        return (Match(path, line, text) for line, text in sorted(self._recording.lines[path].items()))

    async def query(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self._tool("query", path, args, stdin)

    async def exec(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self._tool("exec", path, args, stdin)

    async def _tool(self, op: str, path: str, args: Sequence[str], stdin: str) -> Output:
        """A tool that is served here runs, so that edits count; its help, its failures and other tools are replayed."""
        name, recorded = posixpath.basename(path), self._recorded(Output, op, path, [*args], stdin)
        served = name in USAGE or (name == "sql" and self.files.databases)
        if recorded and (not served or recorded.exit_code or "--help" in args):
            for file in self._recording.aftermath.get(_key(op, path, [*args], stdin), ()):
                self.files.put(self.files.place(file.path), file.content)
            return recorded
        if not served and not self._whole and self.files.spelt(path):
            self._known.lack(" ".join((path, *args, stdin)).strip())
        return await super().exec(path, args, stdin)

    def _recorded(self, kind: type[_T], op: str, *arguments: object) -> _T | None:
        reply = self._recording.replies.get(_key(op, *arguments))
        return reply if isinstance(reply, kind) else None

    def _is_listed(self, root: str, level: int = 0) -> bool:
        """Whether every name under a root is known, down to a level."""
        root = self.files.spelt(root) or root
        inner = self.files.below(root, max(level - 1, 0)) if level != 1 else []
        seen = {entry.path for entry in self._recording.entries if entry.is_dir} | {"/"}
        return self._whole or all(path.lower() in self._recording.listed for path in (root, *inner) if path in seen)

    def _existing(self, op: str, path: str) -> str:
        """A path is known to be missing only if the folder that would hold it was listed."""
        folder = clean(path)
        while not self.files.spelt(folder):
            folder = posixpath.dirname(folder)
        if folder != clean(path) and not self._is_listed(folder, 1):
            self.gaps[f"{op} {path}"] = None
        return super()._existing(op, path)
