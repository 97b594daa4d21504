"""Made-up runs, ours and the peers', and a way to run the command in this process."""

import json
from datetime import UTC, datetime, timedelta

from typer.testing import CliRunner

from bitgn_agent.cli import app
from bitgn_agent.core.decision import Answer, Decision, Outcome
from bitgn_agent.core.events import Call, Decided, ModelCall, Started, Transcript, Understood
from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.protocol.trace import TraceWriter

START = datetime(2031, 3, 1, 9, tzinfo=UTC)
HOSTILE = '</script><img src=x onerror="document.title=1">\x1b]0;owned\x07\x1b[2J\u202e[bold]{{ 7*7 }}'
OK = Answer(outcome=Outcome.OK, message="Done.", refs=("/docs/carts.md",))


def command(*args):
    return CliRunner().invoke(app, [str(arg) for arg in args], catch_exceptions=False)


def trial(task_id, score=1.0, *complaints, **fields):
    defaults = {"instruction": "Buy cart-7", "family": "checkout", "engine": "rules", "answer": OK, "seconds": 0.25}
    return TrialRecord(
        task_id=task_id, score=score, complaints=complaints, trace=f"{task_id}.jsonl", **defaults | fields
    )


def events_of(record):
    at = START.timestamp()
    decision = Decision(outcome=Outcome.OK, message="Done.", rule="The cart must be open.")
    return [
        Started(at=at, instruction=record.instruction),
        Call(at=at + 0.04, op="query", request={"path": "/bin/id"}, seconds=0.04, response={"stdout": "user: c-1\n"}),
        Understood(at=at + 0.04, engine="rules", request={"job": "checkout", "basket": "cart-7", "newest": False}),
        Call(at=at + 0.1, op="read", request={"path": "/gone.json"}, seconds=0.05, error_code="not_found"),
        ModelCall(at=at + 0.2, model="tiny-1", seconds=0.1, input_tokens=120, output_tokens=8),
        Transcript(at=at + 0.2, engine="loop", messages=[{"role": "user", "content": f"Do:\n{record.instruction}"}]),
        Decided(at=at + 0.25, engine="rules", decision=decision),
    ]


def save_run(root, number, trials, **fields):
    defaults = {"benchmark": "toys/shop", "state": "scored", "started_at": START + timedelta(hours=number)}
    run = RunRecord(run_id=f"run-{number}", trials=tuple(trials), **defaults | fields)
    folder = root / run.benchmark.replace("/", "__") / f"folder-{number}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text(run.model_dump_json())
    for record in trials:
        log = TraceWriter(folder / record.trace)
        for event in events_of(record):
            log(event)
    return folder


def summary_row(task_id, score, repeat=0, **fields):
    return {
        "task_id": task_id,
        "trace_file": f"{task_id}__run{repeat}.jsonl",
        "model": "big-2",
        "started_at": f"2031-02-0{repeat + 1}T10:00:00.5+00:00",
        "reported": "OUTCOME_OK",
        "score": score,
        "total_llm_calls": 4,
        "total_prompt_tokens": 9000,
        "total_completion_tokens": 100,
    } | fields


def summary(*rows):
    """The shape that fresh-fx59/bitgn-ecom writes."""
    return {"schema_version": "ecom-0.1.0", "overall": {"task_count": len(rows), "mean_score": None}, "tasks": rows}


def case_row(task_id, score, **fields):
    return {
        "task_id": task_id,
        "task_text": "How many kites?",
        "trace_id": None,
        "score": score,
        "score_available": score is not None,
        "state": "TRIAL_STATE_DONE",
        "score_detail": [],
        "error": "",
        "outcome": "OUTCOME_OK",
        "task_type": "count",
        "message": "3",
        "grounding_refs": ["/proc/toys/kite.json"],
        "fallback": "",
    } | fields


def exoskeleton(*rows, benchmark="toys/shop"):
    return {
        "schema_version": 2,
        "started_at": "2031-02-20T15:00:00+03:00",
        "finished_at": "2031-02-20T16:00:00+03:00",
        "benchmark_id": benchmark,
        "model_id": "mid-3",
        "bitgn_run_id": "run-exo",
        "test_cases": rows,
    }


def save_json(path, data, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, indent=1), encoding=encoding)
    return path
