"""The samples are frozen: users keep such files, so every later release must open them. Add samples; edit none."""

import json
import re
from pathlib import Path
from typing import get_args

from bitgn_agent.core.events import Event
from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.protocol.trace import read_trace
from bitgn_agent.runs.journal import Journal

V1 = Path(__file__).parent / "samples/v1"
MANUAL = (Path(__file__).parents[2] / "docs/formats.md").read_text()


def holds(read, written):
    """Whether everything written was read as it was. Later releases may add fields."""
    if isinstance(written, dict):
        return all(holds(read[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(read) == len(written) and all(map(holds, read, written))
    return read == written


def test_a_version_1_run_file_opens():
    text = (V1 / "run.json").read_text()
    assert holds(RunRecord.model_validate_json(text).model_dump(mode="json"), json.loads(text))


def test_a_version_1_trace_opens():
    lines = [json.loads(line) for line in (V1 / "t01.jsonl").read_text().splitlines()]
    assert holds([event.model_dump(mode="json") for event in read_trace(V1 / "t01.jsonl")], lines)


def test_a_trial_is_rebuilt_from_its_trace_alone():
    trial = RunRecord.model_validate_json((V1 / "run.json").read_text()).trials[0]
    journal = Journal(TrialRecord(task_id="t01", calls=1), V1 / "t01.jsonl", print)
    journal.recall()
    for field in ("instruction", "family", "engine", "answer", "seconds", "calls", "usage"):
        assert getattr(journal.trial, field) == getattr(trial, field)


def test_the_manual_names_every_field_and_event():
    for model in (RunRecord, TrialRecord):
        assert set(model.model_fields) <= set(re.findall(r"`(\w+)`", MANUAL))
    for event in get_args(get_args(Event)[0]):
        row = re.search(rf"^\| `{event.model_fields['event'].default}` \|.*", MANUAL, re.MULTILINE)[0]
        assert set(event.model_fields) - {"at", "event"} <= set(re.findall(r"`(\w+)`", row))
