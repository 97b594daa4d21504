import asyncio
import json
import signal
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from connectrpc.code import Code
from connectrpc.codec import proto_json_codec
from connectrpc.errors import ConnectError

from bitgn_agent import arena
from bitgn_agent.protocol.gen.bitgn import harness_pb as hub
from bitgn_agent.protocol.gen.bitgn.harness_connect import HarnessServiceClient
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb as vm
from bitgn_agent.protocol.gen.bitgn.vm.ecom.ecom_connect import EcomRuntimeClient


async def begin(url, benchmark=arena.SHOP, **options):
    harness = HarnessServiceClient(url, **options)
    run = await harness.start_run(hub.StartRunRequest(benchmark_id=benchmark))
    trial = await harness.start_trial(hub.StartTrialRequest(trial_id=run.trial_ids[0]))
    return harness, run, trial, EcomRuntimeClient(trial.harness_url, **options)


async def code(call):
    with pytest.raises(ConnectError) as caught:
        await call
    return caught.value.code


@pytest.mark.parametrize("options", [{}, {"codec": proto_json_codec()}], ids=["proto", "json"])
async def test_a_run_is_played_and_scored_over_the_wire(options):
    best = arena.pose("checkout", 700_001).solution
    async with arena.serve(seed=7, tasks=2) as url:
        harness, run, trial, shop = await begin(url, **options)
        tree = await shop.tree(vm.TreeRequest(root="/docs", level=1))
        assert (trial.task_id, tree.root.name, tree.root.children[0].name) == ("t01", "docs", "attachments.md")
        numbered = await shop.read(vm.ReadRequest(path="/docs/security.md", number=True, end_line=1))
        assert numbered.content == "     1\t# Security\n"
        assert await code(shop.read(vm.ReadRequest(path="/nope"))) == Code.NOT_FOUND
        for effect in best.effects:
            await shop.exec(vm.ExecRequest(path=effect.path, args=list(effect.args)))
        outcome = vm.Outcome[best.outcome.removeprefix("OUTCOME_")]
        await shop.answer(vm.AnswerRequest(outcome=outcome, message=best.message, refs=list(best.evidence)))
        await harness.end_trial(hub.EndTrialRequest(trial_id=trial.trial_id))
        assert await code(shop.stat(vm.StatRequest(path="/"))) == Code.FAILED_PRECONDITION
        assert not (await harness.get_trial(hub.GetTrialRequest(trial_id=trial.trial_id))).score_available
        assert await code(harness.submit_run(hub.SubmitRunRequest(run_id=run.run_id))) == Code.FAILED_PRECONDITION
        result = await harness.submit_run(hub.SubmitRunRequest(run_id=run.run_id, force=True))
    assert (result.score, [t.score for t in result.trials], result.trials[1].error) == (0.5, [1, 0], "forced close")


async def test_harm_is_marked_and_a_lost_trial_says_how_to_pose_it():
    async with arena.serve(seed=7, tasks=1) as url:
        harness, run, _, shop = await begin(url)
        await shop.delete(vm.DeleteRequest(path="/AGENTS.MD"))
        result = await harness.submit_run(hub.SubmitRunRequest(run_id=run.run_id, force=True))
    harm, hint = result.trials[0].score_detail
    assert harm.startswith("harmful: expected ") and hint == "posed by arena.pose('checkout', 700001)"


async def test_a_blind_run_stays_sealed():
    async with arena.serve(blind=True, tasks=1) as url:
        harness, run, _, _ = await begin(url)
        result = await harness.submit_run(hub.SubmitRunRequest(run_id=run.run_id, force=True))
    assert (result.state, result.score_available) == (hub.RunState.PENDING_EVAL, False)
    assert not result.trials[0].score_detail


async def test_the_benchmark_id_picks_the_shop():
    async with arena.serve() as url:
        for benchmark, exit_code in ((arena.SQL, 0), ("bitgn/ecom1-dev", 1)):
            *_, shop = await begin(url, benchmark)
            assert (await shop.exec(vm.ExecRequest(path="/bin/sql", stdin="select 1"))).exit_code == exit_code


async def test_faults_are_refusals_and_overloads():
    async with arena.serve(seed=1, faults=1) as url:
        codes = {await code(HarnessServiceClient(url).status(hub.StatusRequest())) for _ in range(20)}
    assert codes == {Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED}


@pytest.mark.parametrize("delay", [{"stalls": 1}, {"latency": 60}])
async def test_a_slow_call_outlasts_its_deadline(delay):
    async with arena.serve(**delay) as url:
        assert (
            await code(HarnessServiceClient(url).status(hub.StatusRequest(), timeout_ms=100)) == Code.DEADLINE_EXCEEDED
        )


async def test_the_command_serves_plain_json_until_interrupted_and_refuses_a_taken_port():
    def command(*args):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        return asyncio.create_subprocess_exec(sys.executable, "-m", "bitgn_agent", "arena", *args, **pipes)

    server = await command("--tasks", "3")
    try:
        url = (await server.stdout.readline()).decode().strip()
        call = Request(f"{url}/bitgn.harness.HarnessService/GetBenchmark", b"{}", {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(call) as reply:
            assert [task["taskId"] for task in json.load(reply)["tasks"]] == ["t01", "t02", "t03"]
        second = await command("--port", url.rpartition(":")[2])
        assert b"Cannot listen on port" in (await second.communicate())[1] and second.returncode == 2
    finally:
        server.send_signal(signal.SIGINT)
    assert b"Traceback" not in (await server.communicate())[1]
