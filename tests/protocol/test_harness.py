import pytest

from bitgn_agent.protocol.faults import Fault
from bitgn_agent.protocol.gen.bitgn import harness_pb as pb
from bitgn_agent.protocol.harness import Posed
from tests.protocol.scripted import BUSY, LIMITED, LOST, Reply, ok, refusal

CLOSED = refusal("failed_precondition", "wrong state")


def run(state, policy=pb.EvalPolicy.OPEN, **trial):
    trials = [pb.TrialHead(trial_id="vm-1", task_id="t01", state=pb.TrialState.DONE, **trial)]
    return ok(pb.GetRunResponse(run_id="run-1", state=state, policy=policy, trials=trials))


def trial(state):
    return ok(pb.GetTrialResponse(state=state, instruction="Count the kettles."))


async def test_start_run_outlasts_a_lost_reply_and_the_limit_on_runs(server, harness, notes, pauses):
    limit = refusal("resource_exhausted", "15 runs per 30 minutes: retry in 412 seconds", 429)
    server.script["StartRun"] = [LOST, limit, ok(pb.StartRunResponse(run_id="run-2"))]
    assert await harness.start_run("b", "n", "secret") == "run-2"
    assert pauses[1] == 412
    assert "waiting 412 s" in notes[0]


async def test_a_limit_that_names_no_wait_is_outlasted_for_half_an_hour(server, harness, pauses):
    server.script["StartRun"] = [LIMITED]
    with pytest.raises(Fault):
        await harness.start_run("b", "n", "secret")
    assert sum(pauses) > 1800


async def test_a_key_that_the_platform_echoes_is_hidden(server, harness, notes):
    echo = "sk-kettle is over its limit, wait 2s"
    server.script["StartRun"] = [refusal("resource_exhausted", echo, 429), refusal("unauthenticated", echo, 401)]
    with pytest.raises(Fault) as raised:
        await harness.start_run("b", "n", "sk-kettle")
    assert "kettle" not in f"{raised.value} {notes[0]}"


async def test_a_trial_whose_start_cannot_be_repeated_is_found_by_its_id(server, harness):
    server.script = {"StartTrial": [LOST, CLOSED], "GetTrial": [trial(pb.TrialState.RUNNING)]}
    assert await harness.start_trial("vm-1") == Posed("Count the kettles.", f"{server.url}/vm/vm-1")


async def test_a_trial_that_has_ended_is_not_started(server, harness):
    server.script = {"StartTrial": [CLOSED], "GetTrial": [trial(pb.TrialState.DONE)]}
    with pytest.raises(Fault, match="wrong state"):
        await harness.start_trial("vm-1")


async def test_a_lost_reply_to_end_trial_is_a_failure_only_if_the_trial_still_runs(server, harness):
    server.script = {"EndTrial": [LOST, CLOSED], "GetTrial": [trial(pb.TrialState.DONE), trial(pb.TrialState.RUNNING)]}
    await harness.end_trial("vm-1")
    with pytest.raises(Fault):
        await harness.end_trial("vm-1")


async def test_a_lost_reply_to_submit_run_is_not_a_failure(server, harness):
    server.script = {
        "SubmitRun": [LOST, CLOSED],
        "GetRun": [BUSY, run(pb.RunState.EVALUATED, score=0.6, score_available=True)],
    }
    status = await harness.submit("run-1")
    assert (status.state, status.trials[0].score) == ("scored", 0.6)


async def test_a_submit_that_did_not_happen_is_a_failure(server, harness):
    server.script = {"SubmitRun": [CLOSED], "GetRun": [run(pb.RunState.RUNNING)]}
    with pytest.raises(Fault):
        await harness.submit("run-1")


@pytest.mark.parametrize(
    ("state", "policy", "wanted"),
    [
        (pb.RunState.PENDING_EVAL, pb.EvalPolicy.BLIND, "sealed"),
        (pb.RunState.EVALUATED, pb.EvalPolicy.PRIVATE, "sealed"),
        (pb.RunState.PENDING_EVAL, pb.EvalPolicy.OPEN, "pending"),
    ],
)
async def test_a_missing_score_is_never_zero(server, harness, state, policy, wanted):
    server.script = {"SubmitRun": [ok(pb.SubmitRunResponse(state=state))], "GetRun": [run(state, policy)]}
    status = await harness.submit("run-1")
    assert (status.state, status.trials[0].score) == (wanted, None)


async def test_empty_replies_are_refused(server, harness):
    server.script = {method: [Reply(b"")] for method in ("StartRun", "GetRun", "StartTrial")}
    for call in (harness.start_run("b", "n", "k"), harness.run("run-1"), harness.start_trial("vm-1")):
        with pytest.raises(Fault, match="is empty"):
            await call
