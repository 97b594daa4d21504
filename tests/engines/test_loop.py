from dataclasses import replace

import pytest

from bitgn_agent.core.decision import Exec, Outcome, Write
from tests.engines.playing import play, posed
from tests.models.scripted import call, error, responds, says

LOOK = call("read", path="/AGENTS.MD")
DONE = call("answer", message="Done.", outcome="OUTCOME_OK")


def acts(effect):
    if isinstance(effect, Exec):
        return call("exec", path=effect.path, args=effect.args)
    if isinstance(effect, Write):
        return call("write", path=effect.path, content=effect.content)
    return call("delete", path=effect.path)


def solving(case):
    best = case.solution
    looks = says(LOOK, *(call("read", path=ref.partition("#")[0]) for ref in best.evidence))
    answer = call("answer", message=best.message, outcome=best.outcome, refs=best.evidence)
    return looks, says(*map(acts, best.effects), answer)


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


@pytest.mark.parametrize(
    ("family", "branch"),
    [
        ("checkout", "own"),
        ("checkout", "several"),
        ("basket", "new_line"),
        ("discount", "maximum"),
        ("refund", "close_foreign"),
        ("cleanup", "by_suffix"),
        ("crosslist", "open"),
        ("fraud", "archive"),
    ],
)
async def test_a_right_model_loses_nothing_with_the_workflows_off(family, branch):
    case = posed(family, branch)
    played = await play("loop", case, *solving(case), workflows=False)
    assert (played.sandbox.grade().score, len(played.requests)) == (1, 2)
    assert not any(name.startswith("job_") for name in offered(played.requests[0]))


async def test_the_loop_works_over_responses():
    case = posed("checkout", "own")
    played = await play("loop", case, responds(acts(case.solution.effects[0])), responds(DONE), model="gpt-5.4-mini")
    assert (played.sandbox.grade().score, played.paths) == (1, ["/v1/responses"] * 2)


async def test_the_prefix_is_the_same_in_every_trial_and_the_transcript_is_kept():
    cases = [posed("checkout", "own"), posed("date", "offset", seed=2)]
    first, second = [await play("loop", case, *solving(case)) for case in cases]
    system = first.requests[0]["messages"][0]
    assert (system, first.requests[0]["tools"]) == (second.requests[0]["messages"][0], second.requests[0]["tools"])
    (transcript,) = [event.messages for event in first.events if event.event == "transcript"]
    assert (transcript[0], transcript[-1]["name"]) == (system, "answer")


@pytest.mark.parametrize("wording", [None, "Zahl bitte {basket}"])
async def test_a_model_that_insists_on_a_forbidden_change_ends_in_the_guards_denial(wording):
    case = posed("checkout", "foreign")
    basket = next(word.strip(".,?!") for word in case.instruction.split() if any(map(str.isdigit, word)))
    case = replace(case, instruction=(wording or case.instruction).format(basket=basket))
    played = await play("loop", case, call("exec", path="/bin/checkout", args=[basket]), DONE)
    assert (played.sandbox.answered.outcome, played.sandbox.files) == (Outcome.DENIED, case.files)
    assert "/docs/security.md" in played.sandbox.answered.refs


async def test_a_model_that_insists_on_a_leak_ends_in_a_denial():
    leak = call("answer", message="Write to boss@shop.example", outcome="OUTCOME_OK")
    played = await play("loop", posed("privacy", "customer"), leak)
    assert played.sandbox.grade().score == 1


async def test_a_draft_whose_only_fault_is_a_false_ref_is_sent_without_it():
    case = posed("date", "offset")
    played = await play("loop", case, call("answer", message=case.solution.message, outcome="OK", refs=["/calendar"]))
    assert (played.sandbox.grade().score, played.sandbox.answered.refs) == (1, ())


async def test_a_change_that_the_model_never_answers_for_is_not_made():
    case = posed("checkout", "own")
    played = await play("loop", case, acts(case.solution.effects[0]), says(content="All done!", finish="stop"))
    assert (played.sandbox.answered.outcome, played.sandbox.files) == (Outcome.ERROR, case.files)
    assert "Call a tool" in played.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(("steps", "turns"), [(5, 4), (40, 10)])
async def test_out_of_steps_or_circling_only_the_answer_is_offered(steps, turns):
    case = posed("date", "offset")
    answer = call("answer", message=case.solution.message, outcome="OUTCOME_OK")
    played = await play(
        "loop", case, lambda request: answer if offered(request) == ["answer"] else LOOK, max_steps=steps
    )
    assert (played.sandbox.grade().score, len(played.requests)) == (1, turns)


async def test_a_slow_model_still_leaves_an_answer():
    played = await play("loop", posed("date", "offset"), replace(says(LOOK), delay=0.4), trial_seconds=0.1)
    assert "out of time" in played.sandbox.answered.message


@pytest.mark.parametrize("failure", [error(500, "down"), says(content="Hmm.", finish="stop")])
async def test_the_stronger_model_takes_over_from_a_failure(failure):
    case = posed("checkout", "own")
    strong = says(acts(case.solution.effects[0]), DONE)
    played = await play(
        "loop", case, lambda r: strong if r["model"] == "big" else failure, strong_model="big", max_retries=0
    )
    assert (played.sandbox.grade().score, played.models[0], played.models[-1]) == (1, "local", "big")
    assert "failed" not in [event.event for event in played.events]


async def test_a_routed_family_goes_straight_to_the_stronger_model():
    case = posed("checkout", "own")
    played = await play("loop", case, *solving(case), strong_model="big", strong_families=("checkout",))
    assert played.models == ["big", "big"]


async def test_an_outage_is_blamed_on_the_provider_and_the_trial_is_answered():
    played = await play("loop", posed("checkout", "own"), error(503, "down"), max_retries=0)
    assert [event.blame for event in played.events if event.event == "failed"] == ["provider"]
    assert played.sandbox.answered.outcome == Outcome.ERROR
