"""Logs every call of a workspace, so that a trial can be timed, inspected and replayed."""

import time
from collections.abc import Awaitable, Sequence
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from bitgn_agent.core.decision import Answer
from bitgn_agent.core.events import Call, Log
from bitgn_agent.core.workspace import (
    Entry,
    File,
    Found,
    Listing,
    Matches,
    NodeKind,
    Output,
    WorkspaceError,
    WritableWorkspace,
)

T = TypeVar("T")


class Recorded:
    """A WritableWorkspace that logs a Call for each call of another. Replies are kept only if `raw`."""

    def __init__(self, workspace: WritableWorkspace, log: Log, raw: bool = True) -> None:
        self._inner, self._log, self._raw = workspace, log, raw

    async def read(self, path: str, start_line: int = 0, end_line: int = 0) -> File:
        call = self._inner.read(path, start_line, end_line)
        return await self._record("read", call, path=path, start_line=start_line, end_line=end_line)

    async def list(self, path: str) -> Listing:
        return await self._record("list", self._inner.list(path), path=path)

    async def tree(self, root: str, level: int = 0) -> Listing:
        return await self._record("tree", self._inner.tree(root, level), root=root, level=level)

    async def find(self, root: str, name: str, kind: NodeKind = "any", limit: int = 0) -> Found:
        call = self._inner.find(root, name, kind, limit)
        return await self._record("find", call, root=root, name=name, kind=kind, limit=limit)

    async def search(self, root: str, pattern: str, limit: int = 0) -> Matches:
        call = self._inner.search(root, pattern, limit)
        return await self._record("search", call, root=root, pattern=pattern, limit=limit)

    async def stat(self, path: str) -> Entry:
        return await self._record("stat", self._inner.stat(path), path=path)

    async def query(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self._record("query", self._inner.query(path, args, stdin), path=path, args=[*args], stdin=stdin)

    async def exec(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self._record("exec", self._inner.exec(path, args, stdin), path=path, args=[*args], stdin=stdin)

    async def write(self, path: str, content: str, if_match_sha256: str = "") -> None:
        call = self._inner.write(path, content, if_match_sha256)
        await self._record("write", call, path=path, content=content, if_match_sha256=if_match_sha256)

    async def delete(self, path: str) -> None:
        await self._record("delete", self._inner.delete(path), path=path)

    async def answer(self, answer: Answer) -> None:
        plain = {"outcome": answer.outcome.value, "message": answer.message, "refs": [*answer.refs]}
        await self._record("answer", self._inner.answer(answer), answer=plain)

    async def _record(self, op: str, call: Awaitable[T], /, **request: Any) -> T:
        started = time.monotonic()

        def log(**outcome: Any) -> None:
            # Plain data already: validating a tree of thousands of entries would cost the trial milliseconds.
            seconds = round(time.monotonic() - started, 6)
            self._log(Call.model_construct(at=time.time(), op=op, request=request, seconds=seconds, **outcome))

        try:
            result = await call
        except WorkspaceError as error:
            log(error_code=error.code, error=error.message)
            raise
        log(response=to_jsonable_python(result) if self._raw else None)
        return result
