"""The shop's records as JSON files."""

import asyncio
import json
import re
from collections.abc import Iterable
from typing import Any

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import Kind
from bitgn_agent.core.workspace import Match, Matches, Workspace, WorkspaceError
from bitgn_agent.shop.layout import Layout, stem
from bitgn_agent.shop.memo import Memo
from bitgn_agent.shop.records import Record, lookup

MAX_FILE_CHARS = 8_000_000
MAX_READS = 400
"""The most records that are read one by one for a single question: the platform allows a trial about 1,000 calls."""
_SEARCH_LIMIT = 5000


def parse_record(path: str, text: str) -> dict[str, Any]:
    """A JSON object, or an Abstain that says what is wrong with it."""
    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Abstain(f"{path} is not valid JSON: {error}") from None
    if not isinstance(data, dict):
        raise Abstain(f"{path} does not hold a JSON object")
    return data


def literal(text: str) -> str:
    """A pattern for exactly this text, in the syntax that RE2 and Python share."""
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", text)


class Files:
    """Reads each file once, and remembers which were seen."""

    def __init__(self, workspace: Workspace, layout: Layout) -> None:
        self.workspace, self.layout = workspace, layout
        self.seen: set[str] = set()
        self.memo = Memo()

    async def text(self, path: str) -> str:
        """A whole file."""
        path = self.layout.spelt(path) or path
        content = (await self.memo.get(("text", path), lambda: self.workspace.read(path))).content
        if len(content) > MAX_FILE_CHARS:
            raise Abstain(f"{path} has {len(content):,} characters, and the limit is {MAX_FILE_CHARS:,}")
        self.seen.add(path)
        return content

    async def record(self, kind: Kind, id: str) -> Record | None:
        """The record with this id, if there is one of this kind."""
        found = self.layout.locate(id)
        if found is None or found[0] != kind:
            return None
        return Record(kind, stem(found[1]), found[1], parse_record(found[1], await self.text(found[1])))

    async def records(self, kind: Kind, ids: Iterable[str]) -> list[Record]:
        """The records that exist among these ids, read in one wave."""
        ids = list(ids)
        if len(ids) > MAX_READS:
            raise Abstain(f"this would take {len(ids)} {kind} records, and the limit is {MAX_READS}")
        return [found for found in await asyncio.gather(*(self.record(kind, id) for id in ids)) if found]

    async def search(self, root: str, pattern: str) -> Matches:
        """The lines under a folder that match a pattern. A search that the platform rejects counts as cut."""
        try:
            return await self.memo.get((root, pattern), lambda: self.workspace.search(root, pattern, _SEARCH_LIMIT))
        except WorkspaceError as error:
            if error.code not in ("invalid_argument", "out_of_range"):
                raise
            return Matches((), truncated=True)

    async def lines(self, kind: Kind, pattern: str) -> tuple[Match, ...] | None:
        """Every matching line of a kind's records, or None if the platform cut the list."""
        if kind not in self.layout.roots:
            return ()
        found = await self.search(self.layout.roots[kind], pattern)
        return None if found.truncated else tuple(m for m in found.matches if self.layout.kind_of(m.path) == kind)

    async def where(self, kind: Kind, field: str, value: str) -> list[Record]:
        """The records whose field equals a value, ignoring case."""
        hits = await self.lines(kind, f'(?i)"{literal(field)}"\\s*:\\s*"{literal(value)}"')
        ids = self.layout.ids(kind) if hits is None else dict.fromkeys(stem(hit.path) for hit in hits)
        return [r for r in await self.records(kind, ids) if str(r.get(field)).lower() == value.lower()]

    async def heads(self, kind: Kind, *fields: str) -> list[Record]:
        """Some plain fields of every record of a kind, the first of which each must have: one call where it can be."""
        keys = "|".join(field.replace("_", "_?") for field in fields)
        found: dict[str, dict[str, Any]] = {}
        clashing = set()
        for hit in await self.lines(kind, f'(?i)"({keys})"\\s*:') or ():
            head, part = found.setdefault(hit.path, {}), _fields_on(hit.text)
            if head.keys() & part.keys():  # one of the two is nested, and only the whole record says which
                clashing.add(hit.path)
            head.update(part)
        whole = {
            stem(path): Record(kind, stem(path), path, head)
            for path, head in found.items()
            if path not in clashing and lookup(head, fields[0]) is not None
        }
        self.seen.update(record.path for record in whole.values())
        rest = await self.records(kind, (id for id in self.layout.ids(kind) if id not in whole))
        return sorted([*whole.values(), *rest], key=lambda record: record.id)


def _fields_on(line: str) -> dict[str, Any]:
    """The fields on one line of a pretty-printed or a compact record."""
    line = line.strip().removeprefix("\ufeff").removesuffix(",")
    try:
        data = json.loads(line if line.startswith("{") else f"{{{line}}}")
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
