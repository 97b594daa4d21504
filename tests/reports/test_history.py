import contextlib
import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bitgn_agent.reports import history
from bitgn_agent.reports.causes import cause, standing
from bitgn_agent.reports.inputs import BadInput
from tests.reports.samples import case_row, exoskeleton, save_json, save_run, summary, summary_row, trial


def test_a_run_is_found_by_any_of_its_names(runs):
    first = save_run(runs, 1, [trial("t01")])
    save_run(runs, 2, [trial("t01")], benchmark="other/shop")
    save_run(runs, 3, [trial("t01")])
    for name in (first, first / "run.json", "run-1", "folder-1", "previous"):
        assert history.find(str(name), runs).record.run_id == "run-1"
    assert history.find("latest", runs).trial("T1").task_id == "t01"


@pytest.mark.parametrize(
    ("name", "said"),
    [("previous", "only one run"), ("run-9", "no run in .* has that id"), ("runs/notes.json", "not a run file")],
)
def test_a_name_that_finds_nothing_says_why(runs, name, said):
    save_run(runs, 1, [trial("t01")])
    save_json(runs / "notes.json", [1])
    with pytest.raises(BadInput, match=said):
        history.find(name, runs)


def test_a_mixed_folder_is_read_in_order_and_what_is_no_run_is_named(runs):
    ours = save_run(runs, 1, [trial("t01")])
    shutil.copy(ours / "run.json", runs / "copy.json")
    save_json(runs / "exo.json", exoskeleton(case_row("t01", 1.0)))
    save_json(runs / "mine.json", summary(summary_row("t01", 1.0)))
    save_json(runs / "mine.run_metrics.json", {"peak_inflight_llm": 2})
    save_json(runs / "newer.json", {"format": "bitgn-agent-run", "version": 99})
    save_json(runs / "odd.json", exoskeleton(case_row("t01", 7)))
    (runs / "torn.json").write_text('{"tasks": [')
    (runs / "deep.json").write_text("[" * 100_000)
    found = history.scan(runs)
    assert [(run.record.run_id, run.path.name) for run in found.runs] == [
        ("mine", "mine.json"),
        ("run-exo", "exo.json"),
        ("run-1", "run.json"),
    ]
    reasons = ["nested too deeply", "not a run file", "version 99", "test_cases.0.score", "not JSON"]
    assert [reason in sentence for reason, sentence in zip(reasons, found.skipped, strict=True)] == [True] * 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_summary_of_repeated_runs_is_split(runs, encoding):
    failed = summary_row("t002", 0.0, 1, reported=None, error_kind="BACKEND_ERROR", error_msg="502")
    rows = summary_row("t001", 1.0), summary_row("t002", 1.0), summary_row("t001", 1.0, 1), failed
    first, second = history.load(save_json(runs / "s.json", summary(*rows), encoding))
    assert (first.mean, second.mean, first.record.benchmark) == (1.0, 0.5, "bitgn/ecom1-prod")
    assert (first.trial("t001").usage.input_tokens, first.trial("t001").usage.cost_usd) == (9000, None)
    assert cause(second.trial("t002")) == "provider"


def test_force_closed_and_sealed_trials_are_not_wrong_ones(runs):
    forced = case_row("t03", 0.0, state="TRIAL_STATE_ERROR", error="forced close", task_text=None, outcome=None)
    wrong = case_row("t02", 0.0, score_detail='Answer should be "4"')
    (cut,) = history.load(save_json(runs / "a.json", exoskeleton(case_row("t01", 1.0), wrong, forced)))
    (sealed,) = history.load(save_json(runs / "b.json", exoskeleton(case_row("t01", None, state=""))))
    assert [standing(record, cut.record) for record in cut.record.trials] == ["won", "lost", "force-closed"]
    assert (cut.mean, cut.trial("t02").complaints) == (0.5, ('Answer should be "4"',))
    assert (sealed.mean, standing(sealed.trial("t01"), sealed.record)) == (None, "sealed")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("0001-01-01T00:00:00+14:00"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.sampled_from([*summary_row("t", 1), *case_row("t", 1)]), VALUES)
def test_any_value_in_a_peers_file_is_read_or_named(runs, key, value):
    path = save_json(runs / "a.json", exoskeleton(case_row("t01", 1.0) | {key: value}))
    with contextlib.suppress(BadInput):
        (run,) = history.load(path)
        assert run.mean is None or 0 <= run.mean <= 1
        assert json.loads(run.record.model_dump_json())["benchmark"] == "toys/shop"


def test_an_impossible_date_is_named(runs):
    save_json(runs / "a.json", summary(summary_row("t01", 1.0, started_at="0001-01-01T00:00:00+14:00")))
    assert "started_at" in history.scan(runs).skipped[0]
