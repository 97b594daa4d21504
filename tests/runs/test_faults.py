"""What a run does when the network, the disk, the process or a trial fails."""

import asyncio
import contextlib
import errno
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bitgn_agent.core.decision import Abstain, Outcome
from bitgn_agent.core.events import Ended, Failed
from bitgn_agent.engines.rules import Rules
from bitgn_agent.guard import commit
from bitgn_agent.protocol import retry, trace
from bitgn_agent.protocol.gen.bitgn import harness_pb
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb
from bitgn_agent.protocol.link import REPLY_LIMIT
from bitgn_agent.runs import store
from bitgn_agent.runs import trial as trial_module
from bitgn_agent.runs.plan import UsageError
from tests.protocol.scripted import BUSY, LOST, Reply, ok, refusal
from tests.runs.conftest import TASKS, case, is_change, saved

RUN = ("run-benchmark", "--max-parallel", "1")
TWO = (*RUN, "--max-trials", "2")


async def lose_reply(request, forward):
    await forward()
    return LOST


def unharmed(platform):
    """Full marks, and the run's one change made once."""
    return (saved()[0].score, len(platform.changes)) == (1, 1)


async def stopped(platform, number, method, when=lambda request: True, landed=True):
    """Run the command in a process, and signal it while a call is waiting for its reply."""

    async def stop(request, forward):
        if not when(request):
            return await forward()
        del platform.hooks[method]
        if landed:
            await forward()
        platform.held_back = forward
        agent.send_signal(number)
        await agent.wait()
        return LOST

    platform.hooks[method] = stop
    agent = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "bitgn_agent", *RUN, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    return (await agent.communicate())[1].decode(), agent.returncode


@pytest.mark.parametrize("share", [0.1, 0.3])
async def test_failing_calls_cost_no_points_and_repeat_no_change(platform, command, share):
    platform.fail(share)
    assert (await command("run-benchmark")).code == 0
    assert unharmed(platform)


async def test_a_lost_reply_to_any_harness_call_or_answer_is_not_a_failure(platform, command):
    for method in ("GetBenchmark", "StartRun", "GetRun", "StartTrial", "Answer", "EndTrial", "SubmitRun"):
        platform.once(method, lose_reply)
    assert (await command(*RUN)).code == 0
    assert unharmed(platform)
    assert platform.hooks == {}


async def test_the_limit_on_runs_is_waited_out_visibly(platform, command):
    limit = refusal("resource_exhausted", "too many runs", 429, retry_after="1")
    platform.once("StartRun", lambda *_: asyncio.sleep(0, limit))
    done = await command(*TWO)
    assert done.code == 0
    assert "rate limit is reached (too many runs); waiting 1 s" in done.err


@pytest.mark.parametrize(("number", "method"), [(signal.SIGINT, "Answer"), (signal.SIGTERM, "EndTrial")])
async def test_a_signal_leaves_the_run_open_and_resume_finishes_it(platform, command, number, method):
    said, code = await stopped(platform, number, method, lambda _: len(platform.calls[method]) == 3)
    [run] = saved()
    assert (code, run.state, platform.calls["SubmitRun"]) == (1, "open", [])
    assert [trial.state for trial in run.trials] == ["done", "done", "running"] + ["not_started"] * (TASKS - 3)
    assert f"--resume {run.run_id}" in said
    assert "Traceback" not in said
    assert (await command(*RUN, "--resume")).code == 0
    assert unharmed(platform)
    assert len(platform.calls["StartTrial"]) == TASKS + (method == "Answer")


@pytest.mark.parametrize("landed", [True, False])
async def test_a_trial_killed_around_its_change_makes_it_exactly_once(platform, command, monkeypatch, landed):
    monkeypatch.setattr(commit, "ORPHAN_SECONDS", 0)
    await stopped(platform, signal.SIGKILL, "Exec", is_change, landed)
    for path in Path("runs").rglob("*.jsonl"):
        path.write_bytes(path.read_bytes() + b'{"at": 1, "event": "ca')
    assert (await command(*RUN, "--resume")).code == 0
    [run] = saved()
    assert unharmed(platform)
    assert all(trial.answer and trial.instruction and trial.calls for trial in run.trials)


async def test_a_change_still_on_its_way_is_given_time_to_land(platform, command, monkeypatch):
    async def land_late(request, forward):
        unchanged = await forward()
        await platform.held_back()
        return unchanged

    monkeypatch.setattr(commit, "ORPHAN_SECONDS", 60)
    await stopped(platform, signal.SIGKILL, "Exec", is_change, landed=False)
    platform.once("Read", land_late)
    assert (await command(*RUN, "--resume")).code == 0
    assert unharmed(platform)


async def test_a_running_trial_whose_trace_is_lost_changes_nothing_more(platform, command):
    await stopped(platform, signal.SIGKILL, "Exec", is_change, landed=False)
    [run] = saved()
    shutil.rmtree("runs")
    await command(*RUN, "--resume", run.run_id)
    cut_off = saved()[0].trials[2]
    assert (saved()[0].state, cut_off.answer.outcome) == ("scored", Outcome.ERROR)
    assert cut_off.trace.endswith(".partial.jsonl")
    assert platform.changes == []


async def test_a_run_that_another_process_holds_is_not_resumed(platform, command):
    async def try_to_resume(request, forward):
        for run_id in ("", saved()[0].run_id):
            with contextlib.suppress(UsageError):
                found.append(store.find_run(Path("runs"), saved()[0].platform, run_id, print))
        return await forward()

    found = []
    platform.once("Answer", try_to_resume)
    assert (await command(*TWO)).code == 0
    assert found == [None]


async def test_an_outage_leaves_the_run_open_for_resume(platform, command, monkeypatch):
    async def go_down(request, forward):
        for method in ("Status", "StartTrial", "SubmitRun"):
            platform.always(method, BUSY)
        return await forward()

    monkeypatch.setattr(retry, "FIRST_PAUSE", 1e-7)
    platform.once("EndTrial", go_down)
    done = await command(*RUN)
    assert (done.code, platform.calls["SubmitRun"]) == (1, [])
    assert "stopped replying" in done.err
    platform.hooks.clear()
    assert (await command(*RUN, "--resume")).code == 0
    assert unharmed(platform)


async def test_a_trial_that_cannot_start_gets_a_second_chance_and_costs_only_itself(platform, command):
    async def refuse_the_first(request, forward):
        return refusal("permission_denied") if request == platform.calls["StartTrial"][0] else await forward()

    platform.hooks["StartTrial"] = refuse_the_first
    done = await command(*TWO)
    assert (done.code, [trial.state for trial in saved()[0].trials]) == (1, ["forced", "done"])
    assert len(platform.calls["StartTrial"]) == 3
    assert "Not answered" in done.err


@pytest.mark.parametrize("flag", ["--runs-root", "--log-dir"])
async def test_an_unwritable_folder_is_reported_once_and_costs_nothing(platform, command, flag):
    Path("taken").write_text("a file, where a folder is wanted")
    done = await command(*TWO, flag, "taken/sub")
    assert (done.code, done.err.count("Cannot write")) == (0, 1)
    assert "Score" in done.out


async def test_a_disk_that_fills_is_reported_and_costs_nothing(platform, command, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def fill(request, forward):
        monkeypatch.setattr(trace, "open", full, raising=False)
        monkeypatch.setattr(Path, "write_text", full)
        return await forward()

    platform.once("Answer", fill)
    done = await command(*RUN)
    assert (done.code, len(platform.changes)) == (0, 1)
    assert "Score 1.000" in done.out
    assert done.err.count("No space left on device. The run goes on") == 1
    assert "Not saved" in done.err
    assert saved()[0].state == "open"


@pytest.mark.parametrize(("trouble", "cause"), [(ZeroDivisionError(), "ZeroDivisionError"), (None, "out of time")])
async def test_a_trial_that_crashes_or_hangs_is_answered_and_costs_only_itself(
    platform, command, monkeypatch, trouble, cause
):
    async def once(*args, **options):
        monkeypatch.setattr(trial_module, "run_trial", real)
        if trouble:
            raise trouble
        await asyncio.Event().wait()

    real = trial_module.run_trial
    monkeypatch.setattr(trial_module, "run_trial", once)
    monkeypatch.setenv("TASK_TIMEOUT_SEC", "1.5")
    monkeypatch.setenv("TASK_TIMEOUT_GRACE_SEC", "0")
    assert (await command(*TWO)).code == 0
    first, second = saved()[0].trials
    assert (first.answer.outcome, first.blame, second.error) == (Outcome.ERROR, "agent", "")
    assert cause in first.error


async def test_an_abstention_after_a_providers_failure_blames_the_provider(platform, command, monkeypatch):
    async def fails(self, trial, handed):
        trial.log(Failed(blame="provider", error="no credit"))
        raise Abstain("the model is down")

    monkeypatch.setattr(Rules, "decide", fails)
    await command(*TWO)
    assert (saved()[0].trials[0].blame, saved()[0].trials[0].error) == ("provider", "no credit")


@pytest.mark.parametrize(
    ("instruction", "cause"), [("", "0 char"), ("a" * 4_000_000, "4,000,000 char")], ids=["empty", "huge"]
)
async def test_an_empty_or_oversized_instruction_is_refused_within_its_trial(platform, command, instruction, cause):
    async def swap(request, forward):
        posed = harness_pb.StartTrialResponse.from_binary((await forward()).body)
        posed.instruction = instruction
        return ok(posed)

    platform.once("StartTrial", swap)
    assert (await command(*TWO)).code == 0
    first, second = saved()[0].trials
    assert cause in first.answer.message
    assert len(first.instruction) < 100_000
    assert second.score == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(b""), "empty"),
        (Reply(b"\x1a\x02\xff\xfe"), "decoded"),
        (ok(ecom_pb.ReadResponse(content="x" * (REPLY_LIMIT + 1))), "larger than"),
    ],
    ids=["empty", "not UTF-8", "huge"],
)
async def test_a_useless_reply_is_refused_within_its_trial(platform, command, reply, cause):
    async def spoil(request, forward):
        return reply if len(platform.calls["StartTrial"]) == 1 else await forward()

    platform.hooks["Read"] = spoil
    assert (await command(*TWO)).code == 0
    first, second = saved()[0].trials
    assert first.answer.outcome == Outcome.ERROR
    assert cause in first.answer.message + first.error
    assert second.score == 1


@pytest.mark.parametrize(
    "content", ["", '{"id": ', "[" * 100_000, '"x"' * 2_000_000], ids=["empty", "cut", "deep", "huge"]
)
async def test_a_useless_record_is_refused_by_name_and_changes_nothing(platform, command, content):
    async def spoil(request, forward):
        spoilt = request.path.endswith(f"/{basket}.json")
        return ok(ecom_pb.ReadResponse(path=request.path, content=content)) if spoilt else await forward()

    [basket] = case(3).expect.effects[0].args
    platform.hooks["Read"] = spoil
    assert (await command("run-task", "--task-id", "t3")).code == 0
    [trial] = saved()[0].trials
    assert (trial.answer.outcome, trial.blame, platform.changes) == (Outcome.ERROR, "", [])
    assert f"{basket}.json" in Path(next(Path("runs").rglob("t03.jsonl"))).read_text().partition("handed_on")[2]


def test_a_thousand_traces_need_no_thousand_open_files():
    limits, errors = resource.getrlimit(resource.RLIMIT_NOFILE), []
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(900, limits[0]), limits[1]))
    try:
        logs = [trace.TraceWriter(Path(f"{number}.jsonl"), errors.append) for number in range(1000)]
        for log in logs:
            log(Ended(seconds=1))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (errors, len(trace.read_trace(Path("999.jsonl")))) == ([], 1)
