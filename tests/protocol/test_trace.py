import dataclasses
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.core.events import Ended, Started
from bitgn_agent.core.workspace import NotFound
from bitgn_agent.protocol.capture import Recorded
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb as pb
from bitgn_agent.protocol.trace import TraceWriter, read_trace
from tests.protocol.scripted import Reply, ok, refusal

START, END = Started(instruction="Count the kettles."), Ended(seconds=1)


def written(path, *events):
    log = TraceWriter(path)
    for event in events:
        log(event)
    return path


@given(st.text())
def test_any_instruction_comes_back_as_it_was(tmp_path_factory, instruction):
    event = Started(instruction=instruction)
    assert read_trace(written(tmp_path_factory.mktemp("t") / "t.jsonl", event, END)) == [event, END]


@given(st.integers(min_value=2, max_value=40))
def test_a_torn_last_line_stops_neither_a_reader_nor_the_next_writer(tmp_path_factory, cut):
    path = written(tmp_path_factory.mktemp("t") / "t.jsonl", START, Started(instruction="é" * 30))
    path.write_bytes(path.read_bytes()[:-cut])
    assert read_trace(path) == [START]
    assert read_trace(written(path, END)) == [START, END]


def test_a_trace_reads_the_same_with_a_bom_crlf_blank_lines_and_later_events(tmp_path):
    path = written(tmp_path / "t.jsonl", START, END)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n") + b'{"event": "later"}')
    assert read_trace(path) == [START, END]


def test_a_newer_trace_is_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match="version 2"):
        read_trace(written(tmp_path / "t.jsonl", Started(instruction="", version=2)))


def test_half_a_surrogate_pair_does_not_lose_the_event(tmp_path):
    path = written(tmp_path / "t.jsonl", Started.model_construct(instruction="a\ud800b"))
    assert read_trace(path)[0].instruction == "a?b"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_reported_once_and_raises_nothing(tmp_path):
    (tmp_path / "t.jsonl").symlink_to("/dev/full")
    errors = []
    log = TraceWriter(tmp_path / "t.jsonl", errors.append)
    log(START)
    log(END)
    assert [error.strerror for error in errors] == ["No space left on device"]


@pytest.mark.parametrize("raw", [True, False])
async def test_each_call_is_captured_with_its_arguments_by_name(server, remote, tmp_path, raw):
    server.script = {
        "Search": [ok(pb.SearchResponse(matches=[pb.Match(path="/a", line=3, line_text="x")]))],
        "Read": [refusal("not_found", "gone", 404)],
        "Answer": [Reply()],
    }
    workspace = Recorded(remote, TraceWriter(tmp_path / "t.jsonl"), raw)
    matches = await workspace.search("/", "x")
    with pytest.raises(NotFound):
        await workspace.read("/b")
    await workspace.answer(Answer(outcome=Outcome.OK, message="1"))
    search, read, answer = read_trace(tmp_path / "t.jsonl")
    assert search.request == {"root": "/", "pattern": "x", "limit": 0}
    assert search.response == (json.loads(json.dumps(dataclasses.asdict(matches))) if raw else None)
    assert (read.op, read.error_code, read.error) == ("read", "not_found", "gone")
    assert answer.request == {"answer": {"outcome": "OUTCOME_OK", "message": "1", "refs": []}}
