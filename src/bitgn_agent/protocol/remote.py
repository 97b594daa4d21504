"""A trial's workspace, over the wire."""

import asyncio
import posixpath
from collections.abc import Sequence
from typing import TypeVar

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
    Unconfirmed,
)
from bitgn_agent.protocol.faults import REPEATED, Fault, empty_reply
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb as pb
from bitgn_agent.protocol.gen.bitgn.vm.ecom.ecom_connect import EcomRuntimeClient
from bitgn_agent.protocol.link import REPLY_LIMIT, Link, Send
from bitgn_agent.protocol.retry import Patience, persist, wait_out

T = TypeVar("T")

CALLS_A_TRIAL = 32
CHANGE_DEADLINE = 60.0
PAGE_LIMIT = 200
PATIENCE = Patience(tries=20, longest_pause=3, asked_waits=120)
_KINDS = {"file": pb.NodeKind.FILE, "dir": pb.NodeKind.DIR, "any": pb.NodeKind.UNSPECIFIED}


class RemoteWorkspace:
    """A WritableWorkspace. Reads are hedged and retried, and a change is sent once.

    `resumed` says that an earlier process may already have sent the answer.
    """

    def __init__(self, url: str, link: Link | None = None, *, resumed: bool = False) -> None:
        self._link, self._resumed = link or Link(), resumed
        self._vm = self._link.client(EcomRuntimeClient, url)
        self._lane = asyncio.Semaphore(CALLS_A_TRIAL)

    async def read(self, path: str, start_line: int = 0, end_line: int = 0) -> File:
        first = page = await self._page(path, start_line, end_line)
        line, size = max(start_line, 1), 0
        parts: list[str] = []
        while page.truncated:
            whole = page.content[: page.content.rfind("\n") + 1]
            parts.append(whole)
            line, size = line + whole.count("\n"), size + len(whole)
            if not whole or size > REPLY_LIMIT or len(parts) > PAGE_LIMIT:
                raise Fault("out_of_range", f"{path} is too large to read, from line {line} on")
            if 0 < end_line < line:
                return File(first.path or path, "".join(parts), first.sha256)
            page = await self._page(path, line, end_line)
            if page.sha256 != first.sha256:
                raise Fault("aborted", f"{path} changed while it was being read")
        return File(first.path or path, "".join(parts) + page.content, first.sha256)

    async def list(self, path: str) -> Listing:
        reply = await self._look(lambda: self._vm.list(pb.ListRequest(path=path)))
        if not (reply.path or reply.entries):
            raise empty_reply("List")
        return Listing(tuple(Entry(entry.path, entry.kind == pb.NodeKind.DIR) for entry in reply.entries))

    async def tree(self, root: str, level: int = 0) -> Listing:
        reply = await self._look(lambda: self._vm.tree(pb.TreeRequest(root=root, level=level)))
        if reply.root is None:
            raise empty_reply("Tree")
        return Listing(_flatten(posixpath.normpath("/" + root.lstrip("/")).rstrip("/"), reply.root), reply.truncated)

    async def find(self, root: str, name: str, kind: NodeKind = "any", limit: int = 0) -> Found:
        reply = await self._look(
            lambda: self._vm.find(pb.FindRequest(root=root, name=name, kind=_KINDS[kind], limit=limit))
        )
        return Found(tuple(reply.paths), reply.truncated)

    async def search(self, root: str, pattern: str, limit: int = 0) -> Matches:
        reply = await self._look(lambda: self._vm.search(pb.SearchRequest(root=root, pattern=pattern, limit=limit)))
        return Matches(tuple(Match(hit.path, hit.line, hit.line_text) for hit in reply.matches), reply.truncated)

    async def stat(self, path: str) -> Entry:
        reply = await self._look(lambda: self._vm.stat(pb.StatRequest(path=path)))
        if not (reply.path or reply.kind):
            raise empty_reply("Stat")
        return Entry(reply.path or path, reply.kind == pb.NodeKind.DIR)

    async def query(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self._look(lambda: self._run(path, args, stdin))

    async def exec(self, path: str, args: Sequence[str] = (), stdin: str = "") -> Output:
        return await self._change(lambda: self._run(path, args, stdin))

    async def write(self, path: str, content: str, if_match_sha256: str = "") -> None:
        await self._change(
            lambda: self._vm.write(pb.WriteRequest(path=path, content=content, if_match_sha256=if_match_sha256))
        )

    async def delete(self, path: str) -> None:
        await self._change(lambda: self._vm.delete(pb.DeleteRequest(path=path)))

    async def answer(self, answer: Answer) -> None:
        async def send() -> None:
            outcome = pb.Outcome[answer.outcome.removeprefix("OUTCOME_")]
            await self._vm.answer(pb.AnswerRequest(message=answer.message, outcome=outcome, refs=[*answer.refs]))

        try:
            await persist(
                lambda: self._link.once(send, self._link.timing.harness_deadline), PATIENCE, self._link.notify
            )
        except Fault as fault:
            if not (fault.code in REPEATED and (fault.resent or self._resumed)):
                raise

    async def _page(self, path: str, start_line: int, end_line: int) -> pb.ReadResponse:
        page = await self._look(
            lambda: self._vm.read(pb.ReadRequest(path=path, start_line=start_line, end_line=end_line))
        )
        if not (page.path or page.sha256 or page.content):
            raise empty_reply("Read")
        return page

    async def _run(self, path: str, args: Sequence[str], stdin: str) -> Output:
        reply = await self._vm.exec(pb.ExecRequest(path=path, args=[*args], stdin=stdin))
        return Output(reply.exit_code, reply.stdout, reply.stderr)

    async def _look(self, send: Send[T]) -> T:
        try:
            async with self._lane:
                return await persist(lambda: self._link.hedged(send, self._lane), PATIENCE, self._link.notify)
        except Fault as fault:
            if fault.code == "not_found":
                raise NotFound(fault.message) from None
            raise

    async def _change(self, send: Send[T]) -> T:
        try:
            async with self._lane:
                return await self._link.once(send, CHANGE_DEADLINE)
        except Fault as fault:
            if fault.code == "not_found":
                raise NotFound(fault.message) from None
            if fault.verdict and fault.code != "out_of_range":
                raise
            await wait_out(fault, min(fault.wait or 0, PATIENCE.asked_waits), self._link.notify)
            raise Unconfirmed(fault.code, fault.message) from None


def _flatten(folder: str, root: pb.TreeNode) -> tuple[Entry, ...]:
    entries, stack, is_dir = [], [(folder, iter(root.children))], pb.NodeKind.DIR
    while stack:
        folder, nodes = stack[-1]
        for node in nodes:
            entries.append(entry := Entry(f"{folder}/{node.name}", node.kind == is_dir))
            if entry.is_dir:
                stack.append((entry.path, iter(node.children)))
                break
        else:
            stack.pop()
    return tuple(entries)
