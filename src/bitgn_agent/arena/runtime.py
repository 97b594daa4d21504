"""The platform's EcomRuntime: a trial's Sandbox on the wire."""

import posixpath
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError

from bitgn_agent.arena.harness import Harness
from bitgn_agent.arena.sandbox import Sandbox
from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.core.workspace import Entry, NodeKind, WorkspaceError
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb as pb
from bitgn_agent.protocol.gen.bitgn.vm.ecom.ecom_connect import EcomRuntime

TRIAL_ID: ContextVar[str] = ContextVar("trial_id")
"""The trial that the request's path names."""
_TYPES = {".json": "application/json", ".md": "text/markdown"}
_KINDS: dict[pb.NodeKind, NodeKind] = {pb.NodeKind.FILE: "file", pb.NodeKind.DIR: "dir"}


class Runtime(EcomRuntime):
    """Serves every trial of a harness. It is its own interceptor, to count calls and translate errors."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    async def intercept_unary(self, call_next: Callable[..., Awaitable[Any]], request: Any, ctx: Any, /) -> Any:
        trial = self._harness.trial(TRIAL_ID.get())
        trial.calls += 1
        try:
            return await call_next(request, ctx)
        except WorkspaceError as error:
            trial.errors += 1
            raise ConnectError(Code(error.code), error.message) from error

    @property
    def _sandbox(self) -> Sandbox:
        if sandbox := self._harness.trial(TRIAL_ID.get()).sandbox:
            return sandbox
        raise WorkspaceError("failed_precondition", "trial is not running")

    async def read(self, request: pb.ReadRequest, ctx: object, /) -> pb.ReadResponse:
        file = await self._sandbox.read(request.path, request.start_line, request.end_line)
        content = file.content
        if request.number:
            lines = enumerate(content.splitlines(keepends=True), max(request.start_line, 1))
            content = "".join(f"{number:6}\t{line}" for number, line in lines)
        return pb.ReadResponse(path=file.path, content_type=_type(file.path), content=content, sha256=file.sha256)

    async def list(self, request: pb.ListRequest, ctx: object, /) -> pb.ListResponse:
        listing = await self._sandbox.list(request.path)
        entries = [pb.Entry(name=posixpath.basename(e.path), path=e.path, **_about(e)) for e in listing.entries]
        return pb.ListResponse(path=request.path, entries=entries)

    async def tree(self, request: pb.TreeRequest, ctx: object, /) -> pb.TreeResponse:
        listing, top = await self._sandbox.tree(request.root, request.level), await self._sandbox.stat(request.root)
        nodes = {top.path: pb.TreeNode(name=posixpath.basename(top.path) or "/", **_about(top))}
        for entry in listing.entries:
            folder, name = posixpath.split(entry.path)
            nodes[entry.path] = pb.TreeNode(name=name, **_about(entry))
            nodes[folder].children.append(nodes[entry.path])
        return pb.TreeResponse(root=nodes[top.path])

    async def find(self, request: pb.FindRequest, ctx: object, /) -> pb.FindResponse:
        found = await self._sandbox.find(request.root, request.name, _KINDS.get(request.kind, "any"), request.limit)
        return pb.FindResponse(paths=[*found.paths], truncated=found.truncated)

    async def search(self, request: pb.SearchRequest, ctx: object, /) -> pb.SearchResponse:
        found = await self._sandbox.search(request.root, request.pattern, request.limit)
        matches = [pb.Match(path=match.path, line=match.line, line_text=match.text) for match in found.matches]
        return pb.SearchResponse(matches=matches, truncated=found.truncated)

    async def stat(self, request: pb.StatRequest, ctx: object, /) -> pb.StatResponse:
        entry = await self._sandbox.stat(request.path)
        return pb.StatResponse(path=entry.path, **_about(entry))

    async def exec(self, request: pb.ExecRequest, ctx: object, /) -> pb.ExecResponse:
        output = await self._sandbox.exec(request.path, [*request.args], request.stdin)
        return pb.ExecResponse(exit_code=output.exit_code, stdout=output.stdout, stderr=output.stderr)

    async def write(self, request: pb.WriteRequest, ctx: object, /) -> pb.WriteResponse:
        await self._sandbox.write(request.path, request.content, request.if_match_sha256)
        return pb.WriteResponse(path=request.path)

    async def delete(self, request: pb.DeleteRequest, ctx: object, /) -> pb.DeleteResponse:
        await self._sandbox.delete(request.path)
        return pb.DeleteResponse()

    async def answer(self, request: pb.AnswerRequest, ctx: object, /) -> pb.AnswerResponse:
        try:
            outcome = Outcome(f"OUTCOME_{request.outcome.name}")
        except ValueError:
            raise WorkspaceError("invalid_argument", "answer failed: no outcome given") from None
        await self._sandbox.answer(Answer(outcome=outcome, message=request.message, refs=tuple(request.refs)))
        return pb.AnswerResponse()


def _type(path: str) -> str:
    return _TYPES.get(posixpath.splitext(path)[1].lower(), "text/plain")


def _about(entry: Entry) -> dict[str, Any]:
    return {"kind": pb.NodeKind.DIR} if entry.is_dir else {"kind": pb.NodeKind.FILE, "content_type": _type(entry.path)}
