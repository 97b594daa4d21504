"""A folder's files by workspace path, with changes held in memory or written through."""

import codecs
import os
import posixpath
import tempfile
from pathlib import Path

from bitgn_agent.core.workspace import NotFound, WorkspaceError

MAX_FILES = 100_000
MAX_FILE_BYTES = 16 * 2**20
DATABASES = (".db", ".sqlite", ".sqlite3")
_PRIVATE = {".git", ".env", ".venv", ".ds_store"}


def clean(path: str) -> str:
    """An absolute path without dots. As on the platform, `..` stops at the root."""
    return posixpath.normpath("/" + path.lstrip("/"))


def decode(data: bytes) -> str:
    """Text as editors save it: UTF-8 or UTF-16 with a BOM, else UTF-8, else Windows-1252. Line ends become LF."""
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Files:
    """The regular files below a folder when it was opened. Links are no part of it, and paths match ignoring case."""

    def __init__(self, root: Path, apply: bool = False) -> None:
        if not root.is_dir():
            raise NotFound(f"{root} is not a folder")
        self.root, self.apply = root.resolve(), apply
        self.databases: list[Path] = []
        self.changes: dict[str, tuple[str | None, str | None]] = {}
        """Each changed path's text before and after; None where there is no such file."""
        self._texts: dict[str, str | None] = {}
        self._spelling = {"/": "/"}
        self._children: dict[str, set[str]] = {"/": set()}
        self._scan()

    def _scan(self) -> None:
        folders, count = ["/"], 0
        while folders:
            folder = folders.pop()
            for entry in self._entries(folder):
                if (count := count + 1) > MAX_FILES:
                    raise WorkspaceError("resource_exhausted", f"{self.root} holds more than {MAX_FILES:,} files")
                path = posixpath.join(folder, entry.name)
                if entry.is_dir(follow_symlinks=False):
                    self.add_folder(path)
                    folders.append(path)
                elif entry.is_file(follow_symlinks=False) and path.lower().endswith(DATABASES):
                    self.databases.append(Path(entry.path))
                elif entry.is_file(follow_symlinks=False):
                    self.add(path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return [entry for entry in os.scandir(self.root / folder[1:]) if entry.name.lower() not in _PRIVATE]
        except OSError as error:
            raise WorkspaceError("permission_denied", f"{folder}: {error.strerror}") from None

    def _link(self, path: str) -> None:
        self._spelling.setdefault(path.lower(), path)
        self.add_folder(parent := posixpath.dirname(path))
        self._children[parent].add(path)

    def add_folder(self, path: str) -> None:
        """Make a folder and its parents exist, without counting that as a change."""
        if path not in self._children:
            self._children[path] = set()
            self._link(path)

    def add(self, path: str, text: str | None = None) -> None:
        """Make a file exist, without counting that as a change. Without a text it is loaded when first read."""
        self._texts[path] = text
        self._link(path)

    def spelt(self, path: str) -> str | None:
        """An existing file's or folder's path in its real case."""
        path = clean(path)
        return path if path in self._texts or path in self._children else self._spelling.get(path.lower())

    def is_folder(self, path: str) -> bool:
        """Whether a path, in its real case, is a folder."""
        return path in self._children

    def below(self, path: str, level: int = 0) -> list[str]:
        """Everything under a folder in tree order, to a depth or (at 0) all the way."""
        found = []
        for child in sorted(self._children.get(path, ()), key=lambda name: (name.lower(), name)):
            found += [child, *(self.below(child, level - 1) if level != 1 else ())]
        return found

    def text(self, path: str) -> str:
        """A file's content, by its path in its real case."""
        text = self._texts[path]
        if text is None:
            text = self._texts[path] = self.load(path)
        return text

    def load(self, path: str) -> str:
        """A file's content on disk."""
        try:
            with self._on_disk(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise WorkspaceError("permission_denied", f"{path}: {error.strerror}") from None
        if len(data) > MAX_FILE_BYTES:
            raise WorkspaceError("resource_exhausted", f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB")
        return decode(data)

    def place(self, path: str) -> str:
        """Where a file written at this path would lie, with the folders that exist in their real case."""
        path = clean(path)
        if known := self.spelt(path):
            return known
        parent = self.place(posixpath.dirname(path))
        if parent in self._texts:
            raise WorkspaceError("invalid_argument", f"{parent} is not a directory")
        return posixpath.join(parent, posixpath.basename(path))

    def put(self, path: str, text: str | None) -> None:
        """Write a file, or delete it if the text is None."""
        real = self._on_disk(path)
        before = self.changes[path][0] if path in self.changes else self.original(path)
        if self.apply:
            _store(real, text)
        self.changes[path] = (before, text)
        if before == text:
            del self.changes[path]
        if text is not None:
            self.add(path, text)
        elif path in self._texts:
            del self._texts[path]
            self._spelling.pop(path.lower(), None)
            self._children[posixpath.dirname(path)].discard(path)

    def original(self, path: str) -> str | None:
        """What a file holds before its first change, or None if there is no such file."""
        return self.text(path) if path in self._texts else None

    def _on_disk(self, path: str) -> Path:
        real = self.root / path[1:]
        hidden = _PRIVATE & set(path.lower().split("/")) or path.lower().endswith(DATABASES)
        if hidden or "\0" in path or not real.is_relative_to(self.root) or Path(os.path.realpath(real)) != real:
            raise WorkspaceError("permission_denied", f"{path} is outside the workspace")
        return real


def _store(real: Path, text: str | None) -> None:
    """Replace the file whole, so that a failure loses nothing and another name for it keeps its content."""
    try:
        if text is None:
            real.unlink(missing_ok=True)
            return
        real.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=real.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.write_bytes(text.encode(errors="replace"))
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
    except OSError as error:
        raise WorkspaceError("permission_denied", f"{real.name}: {error.strerror}") from None
