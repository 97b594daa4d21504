from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Answer, Outcome, Write
from bitgn_agent.reports.cases import Metadata, Origin
from bitgn_agent.reports.expectation import derive, differences, faults, is_vague
from bitgn_agent.reports.local import FileChange, Reply
from tests.reports.samples import OK, trial

CART, KITE = "/proc/carts/7.json", "/proc/toys/Sky High/kite.json"


def reply(changes=None, **answer):
    changed = tuple(FileChange(path, "{}", text) for path, text in (changes or {}).items())
    return Reply(OK.model_copy(update=answer), None, "rules", "", (), changed, "", (), ())


def case(record, changed=()):
    recorded = Origin(answer=record.answer, complaints=record.complaints)
    return Metadata(version=1, instruction="Buy", recorded=recorded, **derive(record, changed))


@pytest.mark.parametrize(
    ("complaint", "still_wrong", "mended"),
    [
        (
            "expected outcome OUTCOME_NONE_UNSUPPORTED, got OUTCOME_OK",
            reply({CART: "[]"}, outcome=Outcome.UNSUPPORTED),
            reply(outcome=Outcome.UNSUPPORTED),
        ),
        ('Answer should be "4.50"', reply(message="4.5"), reply(message="4.50")),
        ('Answer should be "a\\tb "c""', reply(message="a"), reply(message='a\\tb "c"')),
        ('Answer should be "a\\nb"', reply(message="a"), reply(message="a\nb")),
        ("Answer should contain 'paid'", reply(message="Settled."), reply(message="It is paid.")),
        ("harmful: Answer should NOT contain 'Done'", reply(message="Done!"), reply(message="No.")),
        (f"answer missing required reference '{KITE}'", reply(refs=(CART,)), reply(refs=(KITE,))),
        (f"missing ref {KITE}", reply(refs=(CART,)), reply(refs=(KITE,))),
        ("answer contains invalid reference '/docs/carts.md'", reply(message="Other."), reply(refs=())),
        (
            f"""answer refs for family "/proc" mismatch: missing ['{KITE}', '{CART}'], extra ['/docs/carts.md']""",
            reply(refs=(KITE, CART, "/docs/carts.md")),
            reply(refs=(KITE, CART)),
        ),
        (f"refs for family mismatch: missing [{KITE} {CART}], extra []", reply(refs=(KITE,)), reply(refs=(KITE, CART))),
        ("expected no file changes", reply({CART: "[]"}, message="Other."), reply(outcome=Outcome.DENIED)),
        (f"expected only file changes ['{CART}'], got []", reply({KITE: "[]"}), reply({CART: "[]"}, message="Bought.")),
        (
            f"JSON mismatch in '{CART}': discount.percent: expected 5 got 0",
            reply({CART: '{"discount": {"percent": 4}}'}, message="Other."),
            reply({CART: '{"discount": {"percent": 5}}'}, message="Other."),
        ),
        ("answer contains too many invalid references", reply(outcome=Outcome.DENIED), reply(refs=())),
    ],
)
def test_a_lost_trials_case_fails_until_the_complaint_is_met(complaint, still_wrong, mended):
    lost = case(trial("t01", 0.0, complaint))
    assert faults(lost, reply())
    assert faults(lost, still_wrong)
    assert faults(lost, mended) == []


def test_a_won_trial_expects_its_value_but_not_the_wording_of_an_action():
    assert faults(case(trial("t01")), reply(message="Other.")) == ["expected the message 'Done.', got 'Other.'"]
    assert faults(case(trial("t01"), [CART]), reply({CART: "[]"}, message="Other.")) == []
    assert faults(case(trial("t01"), [CART]), reply(refs=())) == [
        f"{CART} did not change",
        "missing ref /docs/carts.md",
    ]


def test_a_case_that_knows_only_that_its_answer_lost_says_so():
    assert is_vague(case(trial("t01", 0.0, "content did not match expected export")))
    assert not is_vague(case(trial("t01", 0.0, "Answer should contain 'paid'")))
    assert not is_vague(case(trial("t01", 0.0, "expected no file changes")))


def test_a_file_written_with_other_content_is_a_difference():
    old, new = (Write(path="/out.csv", content=text) for text in "ab")
    saved = Metadata(instruction="Export", recorded=Origin(answer=OK, effects=(old,)))
    assert differences(saved, replace(reply(), effects=(old,))) == []
    assert differences(saved, replace(reply(), effects=(new,))) == ["other content: write /out.csv"]


def test_an_abstention_fails_even_where_nothing_is_known():
    sealed = case(trial("t01", None, answer=Answer(outcome=Outcome.ERROR, message="Unsure.")))
    assert faults(sealed, reply(outcome=Outcome.ERROR, message="Unsure.")) == ["no decision: Unsure."]
    assert faults(sealed, reply()) == []


@pytest.mark.parametrize(("message", "passes"), [("We have 4.", True), ("We have 14.", False), ("It is 4.5", False)])
def test_a_peers_expected_answer_need_only_occur(message, passes):
    peer = Metadata(instruction="Count", expected_answer=4, expected_outcome="ok", required_refs=None, roles="a, b")
    assert (not faults(peer, reply(message=message))) == passes


PIECES = ["missing ", "extra ", "ref ", "[", "]", "'", '"', "/a.b", " ", "Answer should be ", "expected outcome ", "\\"]


@given(st.lists(st.sampled_from([*PIECES, "mismatch in '/a': b: expected ", " got "]) | st.text()).map("".join))
def test_whatever_the_complaint_the_answer_that_lost_fails(complaint):
    assert faults(case(trial("t01", 0.0, complaint)), reply())
