import asyncio
import contextlib
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from bitgn_agent.core.events import Answered, Call, Ended, Started
from bitgn_agent.core.runfile import RunRecord
from bitgn_agent.protocol.gen.bitgn import harness_pb as pb
from bitgn_agent.protocol.trace import read_trace
from bitgn_agent.runs import scores
from tests.protocol.scripted import ok, refusal
from tests.runs.conftest import TASKS, saved

ONE = ("run-benchmark", "--max-trials", "1")
ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"


def everything_written():
    return "".join(path.read_text(errors="replace") for path in Path().rglob("*") if path.is_file())


async def test_a_run_is_scored_shown_and_saved_without_its_key(platform, command, monkeypatch):
    monkeypatch.setenv("BITGN_API_KEY", "sk-kettle")
    done = await command("run-benchmark", "--output", "copies/out.json")
    [run] = saved()
    assert (done.code, run.state, len(run.trials)) == (0, "scored", TASKS)
    assert "Score 1.000" in done.out
    assert f"[{TASKS}/{TASKS}]" in done.err
    for trial in RunRecord.model_validate_json(Path("copies/out.json").read_bytes()).trials:
        events = read_trace("copies" / Path(trial.trace))
        assert (type(events[0]), type(events[-1])) == (Started, Ended)
        assert [event.answer for event in events if isinstance(event, Answered)] == [trial.answer]
        assert sum(isinstance(event, Call) for event in events) == trial.calls
    assert platform.calls["StartRun"][0].api_key == "sk-kettle"
    assert "sk-kettle" not in everything_written() + done.out + done.err


async def test_run_task_starts_only_its_tasks_and_prints_json(platform, command):
    done = await command("run-task", "--task-id", "t004", "--task-id", "t2")
    results = [json.loads(line) for line in done.out.splitlines()]
    assert (done.code, [result["task_id"] for result in results]) == (0, ["t02", "t04"])
    assert len(platform.calls["StartTrial"]) == 2
    assert saved()[0].score == sum(result["score"] for result in results) / 2
    assert Path(results[0]["trace"]).is_file()


async def test_without_a_key_make_run_chooses_the_arena_and_says_so(command, monkeypatch):
    monkeypatch.setenv("BENCH_ID", "bitgn/ecom1-prod")
    done = await command("run-benchmark", "--arena-if-no-key", "--smoke", "--seed", "1")
    [run] = saved()
    assert (done.code, run.benchmark, run.platform, len(run.trials)) == (0, "arena/shop", "arena", 5)
    assert "local arena" in done.err


async def test_the_arena_is_reached_without_the_users_proxy(command, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    assert (await command(*ONE, "--arena")).code == 0


async def test_with_a_key_make_run_chooses_the_platform(platform, command, monkeypatch):
    monkeypatch.setenv("BITGN_API_KEY", "sk-kettle")
    assert "runs on 127.0.0.1" in (await command(*ONE, "--arena-if-no-key")).err
    assert len(platform.calls["StartRun"]) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run-task --task-id t99", "no task t99"),
        ("run-task", "--task-id"),
        ("run-benchmark --max-parallel 0", "--max-parallel"),
        ("run-benchmark --fail-under 80", "--fail-under"),
        ("run-benchmark --fail-under nan", "--fail-under"),
        ("run-benchmark --engine loop", "OPENAI_API_KEY"),
        ("run-benchmark --engine magic", "--engine"),
        ("run-benchmark --otel", "OTEL_EXPORTER_OTLP_ENDPOINT"),
        ("run-benchmark --seed 1", "--arena"),
        ("run-benchmark --arena --benchmark bitgn/ecom1-dev", "arena/sql"),
        ("run-benchmark --arena --resume", "cannot be resumed"),
        ("run-benchmark --resume --runs 2", "--runs"),
        ("run-benchmark --resume", "no open"),
        ("run-benchmark --resume run-0", "does not know run run-0"),
        ("run-benchmark --output /dev/null/out.json", "--output"),
        ("run-everything", "run-everything"),
    ],
)
async def test_bad_usage_is_one_sentence_and_spends_no_run(platform, command, words, cause):
    done = await command(*words.split())
    assert (done.code, done.err.count("\n"), platform.calls["StartRun"]) == (2, 1, [])
    assert cause in done.err


async def test_the_live_platform_is_not_called_without_a_key(command, monkeypatch):
    monkeypatch.setattr("bitgn_agent.cli.flags.LIVE_HOST", "127.0.0.1:1")
    done = await command("run-benchmark")
    assert done.code == 2
    assert "BITGN_API_KEY is not set" in done.err


async def test_a_wrong_address_names_its_variable(command):
    done = await command("run-benchmark")
    assert done.code == 2
    assert "BITGN_HOST" in done.err


@pytest.mark.parametrize(
    ("method", "code", "cause"),
    [("StartRun", "unauthenticated", "BITGN_API_KEY"), ("GetBenchmark", "not_found", "no benchmark")],
)
async def test_a_refused_key_or_benchmark_is_bad_configuration(platform, command, method, code, cause):
    platform.always(method, refusal(code))
    done = await command("run-benchmark")
    assert done.code == 2
    assert cause in done.err


async def test_losses_are_told_as_text_and_held_against_the_floor(platform, command):
    async def harsh(request, forward):
        reply = pb.SubmitRunResponse.from_binary((await forward()).body)
        reply.trials[0].score, reply.trials[0].score_detail = 0.6, ["[/bold]\x1b[2Jwrong kettle"]
        return ok(reply)

    platform.hooks["SubmitRun"] = harsh
    done = await command(*ONE, "--fail-under", "0.61")
    assert done.code == 1
    assert "[/bold]\\x1b[2Jwrong kettle" in done.out
    assert (await command(*ONE, "--fail-under", "0.6")).code == 0


async def test_a_complaint_need_not_fit_the_terminals_encoding(platform, command, monkeypatch):
    verdict = pb.ScoredTrialResult(score_available=True, score_detail=["no café"])

    async def harsh(request, forward):
        verdict.trial_id = platform.calls["StartTrial"][0].trial_id
        return ok(pb.SubmitRunResponse(score_available=True, trials=[verdict]))

    platform.hooks["SubmitRun"] = harsh
    monkeypatch.setattr(sys, "stdout", screen := io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert (await command(*ONE)).code == 0
    assert b"no caf\\xe9" in screen.buffer.getvalue()


async def test_with_otel_the_run_goes_to_the_collector_named_in_the_dotenv(platform, command, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(
        "bitgn_agent.reports.otel.export",
        lambda run, folder: sent.append((run, (folder / "t01.jsonl").exists(), os.environ[ENDPOINT])),
    )
    sent = []
    Path(".env").write_text(f"{ENDPOINT}=http://127.0.0.1:1")
    await command(*ONE, "--runs-root", "unexported")
    await command(*ONE, "--otel")
    assert sent == [(saved()[0], True, "http://127.0.0.1:1")]


@pytest.mark.parametrize("arena_options", [{"blind": True}])
async def test_sealed_scores_are_never_zero(platform, command):
    done = await command(*ONE)
    [run] = saved()
    assert (done.code, run.state, run.score, run.trials[0].score) == (0, "sealed", None, None)
    assert "sealed" in done.out
    assert "0.000" not in done.out
    assert (await command(*ONE, "--fail-under", "0")).code == 1


@pytest.mark.parametrize(("patience", "state"), [(60, "scored"), (0, "pending")])
async def test_pending_scores_are_polled_for_a_while_and_can_be_fetched_later(
    platform, command, monkeypatch, patience, state
):
    async def slow_to_grade(request, forward):
        await forward()
        pending = pb.GetRunResponse(state=pb.RunState.PENDING_EVAL, policy=pb.EvalPolicy.OPEN)
        platform.once("GetRun", lambda *_: asyncio.sleep(0, ok(pending)))
        return ok(pb.SubmitRunResponse(state=pb.RunState.PENDING_EVAL))

    monkeypatch.setattr(scores, "POLL_SECONDS", patience)
    platform.hooks["SubmitRun"] = slow_to_grade
    assert ((await command(*ONE)).code, saved()[0].state) == (0, state)
    next(Path("runs").rglob("t01.jsonl")).unlink()
    assert (await command("run-benchmark", "--resume", saved()[0].run_id)).code == 0
    assert saved()[0].trials[0].calls > 0
    assert (saved()[0].state, len(platform.calls["SubmitRun"])) == ("scored", 1)


@pytest.mark.parametrize("order", ["--parallel-iterations", "--no-parallel-iterations"])
async def test_two_runs_share_no_file(platform, command, order):
    done = await command(*ONE, "--runs", "2", order, "--output", "out.json", "--log-dir", "logs", "--no-raw-capture")
    assert (done.code, len({run.run_id for run in saved()})) == (0, 2)
    assert Path("out.json").read_text() != Path("out-2.json").read_text()
    traces = [read_trace(path) for path in Path("logs").rglob("t01.jsonl")]
    assert [sum(isinstance(event, Started) for event in trace) for trace in traces] == [1, 1]
    assert {event.response for event in traces[0] if isinstance(event, Call)} == {None}


async def test_a_dry_run_changes_answers_and_submits_nothing(platform, command):
    done = await command("run-benchmark", "--dry-run")
    assert (done.code, saved()[0].benchmark) == (0, "arena/shop/dry-run")
    assert [*platform.changes, *platform.calls["Answer"], *platform.calls["SubmitRun"]] == []
    assert "t01 (" in done.out
    assert (await command("run-benchmark", "--resume")).code == 2


def test_a_terminal_gets_a_live_bar():
    screen, terminal = pty.openpty()
    words = [sys.executable, "-m", "bitgn_agent", *ONE, "--arena"]
    with subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as agent:
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
            while chunk := stream.read(4096):
                shown += chunk
    assert agent.returncode == 0
    assert b"1/1" in shown
    assert b"[1/1]" not in shown


def test_help_imports_none_of_the_machinery():
    code = "import sys, bitgn_agent.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"connectrpc", "pydantic_ai", "mcp", "uvicorn", "jinja2", "bitgn_agent.core.request"} & set(loaded)


async def test_the_version_is_printed(command):
    assert (await command("--version")).out.startswith("bitgn-agent 0.")
