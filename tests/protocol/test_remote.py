import asyncio
import gzip

import pytest

from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.core.workspace import Entry, File, Found, Match, NotFound, Output, Unconfirmed, WorkspaceError
from bitgn_agent.protocol import link as link_module
from bitgn_agent.protocol import remote as remote_module
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb as pb
from bitgn_agent.protocol.link import Link, Timing
from bitgn_agent.protocol.remote import RemoteWorkspace
from tests.protocol.scripted import BUSY, LIMITED, LOST, Reply, ok, refusal

DIR, FILE = pb.NodeKind.DIR, pb.NodeKind.FILE
ANSWER = Answer(outcome=Outcome.CLARIFY, message="Which one?", refs=("/docs/a.md",))
ALREADY = refusal("invalid_argument", "answer was already provided")
CHANGES = {
    "Exec": lambda workspace: workspace.exec("/bin/ship", ["crate-1"]),
    "Write": lambda workspace: workspace.write("/out.txt", "x"),
    "Delete": lambda workspace: workspace.delete("/out.txt"),
}


def text(content="hello", delay=0, **fields):
    return ok(pb.ReadResponse(**{"path": "/a", "content": content, "sha256": "f0"} | fields), delay)


async def test_a_tree_is_flat_and_in_tree_order(server, remote):
    inner = pb.TreeNode(name="b", kind=DIR, children=[pb.TreeNode(name="c.md", kind=FILE)])
    root = pb.TreeNode(name="a", kind=DIR, children=[inner, pb.TreeNode(name="d.md", kind=FILE)])
    server.script["Tree"] = [ok(pb.TreeResponse(root=root, truncated=True))]
    listing = await remote.tree("/a/")
    assert listing.entries == (Entry("/a/b", True), Entry("/a/b/c.md"), Entry("/a/d.md"))
    assert listing.truncated
    assert (await remote.tree("/")).entries[0] == Entry("/b", True)


async def test_each_reply_becomes_its_plain_value(server, remote):
    server.script = {
        "List": [ok(pb.ListResponse(path="/", entries=[pb.Entry(path="/Docs", kind=DIR)]))],
        "Find": [ok(pb.FindResponse(paths=["/a"], truncated=True))],
        "Search": [ok(pb.SearchResponse(matches=[pb.Match(path="/a", line=3, line_text="x")]))],
        "Stat": [ok(pb.StatResponse(path="/A", kind=FILE))],
        "Exec": [ok(pb.ExecResponse(exit_code=1, stderr="bad"))],
        "Read": [text("")],
    }
    assert (await remote.list("/")).entries == (Entry("/Docs", True),)
    assert await remote.find("/", "*", "file", 1) == Found(("/a",), True)
    assert server.calls["Find"][0].kind == FILE
    assert (await remote.search("/", "x")).matches == (Match("/a", 3, "x"),)
    assert await remote.stat("/a") == Entry("/A")
    assert await remote.query("/bin/id") == Output(1, "", "bad")
    assert await remote.read("/a") == File("/a", "", "f0")


async def test_a_read_outlasts_each_passing_fault_with_growing_pauses(server, remote, pauses):
    server.script["Read"] = [BUSY, LIMITED, LOST, Reply(b"<html>", 502, {"content-type": "text/html"}), text()]
    assert (await remote.read("/a")).content == "hello"
    assert len(pauses) == 4
    assert pauses == sorted(pauses)


@pytest.mark.parametrize(
    ("reply", "code", "calls"),
    [(BUSY, "unavailable", 20), (refusal("unknown", status=500), "unknown", 3), (ALREADY, "invalid_argument", 1)],
)
async def test_a_read_is_tried_as_often_as_its_fault_is_worth(server, remote, reply, code, calls):
    server.script["Read"] = [reply]
    with pytest.raises(WorkspaceError) as raised:
        await remote.read("/a")
    assert (raised.value.code, len(server.calls["Read"])) == (code, calls)


async def test_a_missing_path_is_not_found_for_reads_and_changes(server, remote):
    server.script["Read"] = server.script["Delete"] = [refusal("not_found", status=404)]
    with pytest.raises(NotFound):
        await remote.read("/a")
    with pytest.raises(NotFound):
        await remote.delete("/a")


async def test_a_rate_limit_is_waited_out_visibly(server, remote, notes, pauses):
    server.script["Read"] = [Reply(b"slow down", 429, {"retry-after": "7", "content-type": "text/plain"}), text()]
    await remote.read("/a")
    assert pauses == [7]
    assert "rate limit" in notes[0]
    assert "7 s" in notes[0]


async def test_a_wait_longer_than_any_trial_is_refused_at_once(server, remote, pauses):
    server.script["Read"] = [refusal("resource_exhausted", "retry in 3 hours", 429)]
    with pytest.raises(WorkspaceError, match="3 hours"):
        await remote.read("/a")
    assert pauses == []


async def test_a_stalled_read_is_overtaken_by_its_hedge(server):
    server.script["Read"] = [text("late", delay=60), text("prompt")]
    assert (await RemoteWorkspace(server.url, Link(timing=Timing(hedge_after=0.02))).read("/a")).content == "prompt"


async def test_with_hedging_off_a_stalled_read_meets_its_deadline_and_is_retried(server):
    server.script["Read"] = [text("late", delay=60), text("prompt")]
    link = Link(timing=Timing(hedge_after=0, read_deadline=0.2))
    link.latency.overdue = 0.001
    assert (await RemoteWorkspace(server.url, link).read("/a")).content == "prompt"


@pytest.mark.parametrize("method", CHANGES)
@pytest.mark.parametrize(
    "fault",
    [
        LOST,
        BUSY,
        LIMITED,
        refusal("internal", status=500),
        Reply(b"\xff\xff"),
        Reply(b"", 307, {"location": "/vm/x/Exec"}),
    ],
)
async def test_a_change_is_sent_once_even_on_a_warm_connection(server, remote, method, fault):
    server.script = {"Read": [text()], method: [fault]}
    await remote.read("/a")
    with pytest.raises(Unconfirmed):
        await CHANGES[method](remote)
    assert sum(map(len, server.calls.values())) == 2


async def test_a_slow_change_is_neither_hedged_nor_given_a_reads_deadline(server):
    server.script["Exec"] = [ok(pb.ExecResponse(stdout="shipped"), delay=0.15)]
    workspace = RemoteWorkspace(server.url, Link(timing=Timing(hedge_after=0.01, read_deadline=0.01)))
    assert (await CHANGES["Exec"](workspace)).stdout == "shipped"
    assert len(server.calls["Exec"]) == 1


@pytest.mark.parametrize("reply", [Reply(delay=60), Reply(b"", 504, {"content-type": "text/html"})])
async def test_a_change_that_timed_out_says_that_it_may_still_land(server, remote, monkeypatch, reply):
    monkeypatch.setattr(remote_module, "CHANGE_DEADLINE", 0.2)
    server.script["Write"] = [reply]
    with pytest.raises(Unconfirmed, match="deadline_exceeded"):
        await CHANGES["Write"](remote)


async def test_a_refused_change_is_a_verdict(server, remote):
    server.script["Write"] = [refusal("failed_precondition", "stale")]
    with pytest.raises(WorkspaceError, match="stale") as raised:
        await remote.write("/a", "x", "f0")
    assert not isinstance(raised.value, Unconfirmed)
    assert server.calls["Write"][0].if_match_sha256 == "f0"


async def test_a_lost_reply_to_the_answer_is_not_a_failure(server, remote):
    server.script["Answer"] = [LOST, BUSY, ALREADY]
    await remote.answer(ANSWER)
    sent = pb.AnswerRequest(message="Which one?", outcome=pb.Outcome.NONE_CLARIFICATION, refs=["/docs/a.md"])
    assert server.calls["Answer"] == [sent] * 3


async def test_a_refused_answer_is_a_failure_unless_one_may_have_landed(server, remote):
    server.script["Answer"] = [LIMITED, ALREADY]
    with pytest.raises(WorkspaceError):
        await remote.answer(ANSWER)
    await RemoteWorkspace(server.url, resumed=True).answer(ANSWER)


@pytest.mark.parametrize(("start", "end", "wanted"), [(0, 0, range(1, 10)), (2, 7, range(2, 8)), (3, 4, range(3, 5))])
async def test_a_truncated_read_is_paged_by_whole_lines(server, remote, start, end, wanted):
    def page(request):
        rest = "".join(f"row {n}\n" for n in range(request.start_line or 1, (request.end_line or 9) + 1))
        return text(rest[:15], truncated=len(rest) > 15)

    server.script["Read"] = [page]
    assert (await remote.read("/a", start, end)).content == "".join(f"row {n}\n" for n in wanted)


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([text("one endless line", truncated=True)], "too large"),
        ([text("again\n", truncated=True)], "too large"),
        ([text("a\n", truncated=True), text("b\n", sha256="0f")], "changed while"),
        ([Reply(b"")], "is empty"),
        ([Reply(b"\x1a\x02\xff\xfe")], "cannot be decoded"),
        ([Reply(b"{not json", headers={"content-type": "application/json"})], "cannot be decoded"),
        ([text("x" * 2**17)], "larger than"),
        ([Reply(gzip.compress(bytes(2**24)), headers={"content-encoding": "gzip"})], "larger than"),
    ],
)
async def test_a_reply_that_cannot_be_used_is_refused_in_words(server, remote, monkeypatch, pauses, replies, words):
    monkeypatch.setattr(link_module, "REPLY_LIMIT", 2**16)
    server.script["Read"] = [*replies]
    with pytest.raises(WorkspaceError, match=words):
        await remote.read("/a")
    assert sum(pauses) < 0.1


@pytest.mark.parametrize("method", ["List", "Tree", "Stat"])
async def test_an_empty_reply_is_not_an_empty_folder(server, remote, method):
    server.script[method] = [Reply(b"")]
    with pytest.raises(WorkspaceError, match="is empty"):
        await getattr(remote, method.lower())("/a")


@pytest.mark.parametrize("arguments", [("/a\ud800",), ("/a", 2**40)])
async def test_a_request_that_cannot_be_encoded_is_not_retried(remote, pauses, arguments):
    with pytest.raises(WorkspaceError, match="invalid_argument"):
        await remote.read(*arguments)
    assert pauses == []


async def test_cancelling_a_call_ends_it(server, remote):
    server.script["Read"] = server.script["Exec"] = [Reply(delay=60)]
    for call in (remote.read("/a"), CHANGES["Exec"](remote)):
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.05):
                await call


@pytest.mark.parametrize(("trials", "cap"), [(1, 32), (12, 256)])
async def test_calls_in_flight_are_capped_for_a_trial_and_for_the_process(server, trials, cap):
    server.script["Read"] = [text(delay=0.3)]
    link = Link(timing=Timing(hedge_after=0))
    workspaces = [RemoteWorkspace(server.url, link) for _ in range(trials)]
    await asyncio.gather(*(workspace.read("/a") for workspace in workspaces for _ in range(40)))
    assert cap / 8 < server.peak <= cap


async def test_trials_share_warm_connections(server):
    server.script["Read"] = [text()]
    link = Link(timing=Timing(hedge_after=0))
    for trial in range(20):
        await RemoteWorkspace(f"{server.url}/vm/{trial}", link).read("/a")
    assert server.connections < 5
