import pytest

from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.reports import noise
from bitgn_agent.reports.causes import cause
from tests.reports.samples import HOSTILE, case_row, command, exoskeleton, save_json, save_run, trial

GAVE_UP = Answer(outcome=Outcome.ERROR, message="Not understood.")
WRONG_OUTCOME = "expected outcome OUTCOME_NONE_UNSUPPORTED, got OUTCOME_OK"


@pytest.mark.parametrize(
    ("complaint", "expected"),
    [
        (WRONG_OUTCOME, "outcome"),
        ("answer missing required reference '/docs/changes.md'", "missing refs"),
        ("answer refs for family \"/proc/carts\" mismatch: missing ['/proc/carts/1.json'], extra []", "missing refs"),
        ("answer refs for family \"/proc/carts\" mismatch: missing [], extra ['/proc/carts/1.json']", "extra refs"),
        ("answer contains too many invalid references", "extra refs"),
        ('Answer should be "expected outcome"', "message"),
        ("expected no file changes", "changes"),
        ("JSON mismatch in '/proc/message.json': total: expected 5 got 0", "changes"),
        ("something new", "other"),
    ],
)
def test_a_complaint_names_its_cause(complaint, expected):
    assert cause(trial("t01", 0.0, complaint, "posed by arena.pose('message', 4)")) == expected


@pytest.mark.parametrize(
    ("blame", "expected"),
    [("", "abstained"), ("agent", "agent error"), ("provider", "provider"), ("platform", "platform")],
)
def test_giving_up_is_not_a_wrong_outcome(blame, expected):
    assert cause(trial("t01", 0.0, WRONG_OUTCOME, answer=GAVE_UP, blame=blame)) == expected


def test_losses_are_grouped_with_the_graders_words_and_the_trace(runs):
    trials = [
        trial("t10", 0.0, WRONG_OUTCOME, family="refund"),
        trial("t2", 0.0, WRONG_OUTCOME),
        trial("t3", 0.8, "12 parcels", "efficiency 80%", family="dispatch"),
        trial("t4", 0.0, "forced close", state="forced"),
        trial("t5"),
    ]
    save_run(runs, 1, trials)
    assert command("triage").stdout.splitlines() == [
        "run-1, toys/shop, no model: score 0.450 over 4 graded of 5",
        "",
        "outcome: t2 t10",
        "  checkout: 1.00 lost",
        "    t2 (0.00) Buy cart-7",
        f"      grader: {WRONG_OUTCOME}",
        "      answer: Done.",
        "      trace: runs/toys__shop/folder-1/t2.jsonl",
        "  refund: 1.00 lost",
        "    t10 (0.00) Buy cart-7",
        f"      grader: {WRONG_OUTCOME}",
        "      answer: Done.",
        "      trace: runs/toys__shop/folder-1/t10.jsonl",
        "",
        "partial credit: t3",
        "  dispatch: 0.20 lost",
        "    t3 (0.80) Buy cart-7",
        "      grader: efficiency 80%",
        "      trace: runs/toys__shop/folder-1/t3.jsonl",
        "",
        "force-closed, not counted as wrong: t4",
    ]


def test_a_peers_run_is_compared_with_ours_and_an_unplayed_task_is_not_cleared(runs):
    lost = {"score_detail": [WRONG_OUTCOME]}
    rows = case_row("t01", 0.0, **lost), case_row("t07", 1.0), case_row("t09", 0.0, **lost)
    peer = save_json(runs / "exo.json", exoskeleton(*rows))
    save_run(runs, 1, [trial("t01"), trial("t07", 0.0, WRONG_OUTCOME), trial("t09", None, state="not_started")])
    lines = command("triage", "--before", peer, "--after", "latest").stdout.splitlines()
    assert lines[3:7] == [
        "outcome: -t01 +t07",
        "1 cleared (-), 1 new (+), 0 unchanged",
        "to see a new one: bitgn-agent trace folder-1 t07",
        "graded on one side only: t09",
    ]


@pytest.mark.parametrize(
    ("after", "verdict"),
    [((0.91, 0.93, 0.92), "+0.100 ± 0.023 (95%): it beats the noise"), ((0.7, 0.99, 0.86), "is within the noise")],
)
def test_several_runs_a_side_are_held_against_their_spread(runs, after, verdict):
    for number, score in enumerate((0.81, 0.83, 0.82, *after)):
        save_run(runs / ("old" if number < 3 else "new"), number, [trial("t01", score)])
    printed = command("triage", "--before", runs / "old", "--after", runs / "new").stdout
    assert "before: mean 0.820 of 3 runs, standard deviation 0.010, from 0.810 to 0.830" in printed
    assert verdict in printed


def test_steady_runs_differ_only_if_their_scores_do():
    assert noise.compare([1, 1], [0.9, 0.9]).beats_noise
    assert not noise.compare([0.9, 0.9], [0.9, 0.9]).beats_noise
    assert not noise.compare([0.1], [0.9, 0.9]).beats_noise


def test_trace_tells_the_reading_the_rule_and_the_calls(runs):
    save_run(runs, 1, [trial("t01", 0.0, WRONG_OUTCOME)])
    printed = command("trace", "latest", "t01").stdout
    assert 'Read as    checkout(basket="cart-7"), by rules' in printed
    assert "Rule       The cart must be open." in printed
    assert "Refs       /docs/carts.md" in printed
    assert "      50    50.0  read /gone.json [not_found]" in printed
    assert command("trace", "latest", "t01", "--full").stdout == printed + "\nuser       Do:\n           Buy cart-7\n"


@pytest.mark.parametrize("args", [["triage"], ["trace", "latest", "t01", "--full"]])
def test_hostile_text_reaches_the_terminal_as_text(runs, args):
    save_run(runs, 1, [trial("t01", 0.0, HOSTILE, instruction=f"{HOSTILE}\nGrader     forged")])
    printed = command(*args).stdout
    assert r"\x1b]0;owned\x07\x1b[2J\u202e[bold]" in printed
    assert all(line.isprintable() and not line.startswith("Grader     forged") for line in printed.split("\n"))


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("triage --before latest", "both --before and --after"),
        ("triage --before run-1 --after run-2", "different benchmarks"),
        ("triage --before run-1 --after run-3", "No trial of --after is graded"),
        ("trace run-1 t99", "has no task t99"),
        ("report --output page.html", "--benchmark-id"),
        ("report --runs-root nowhere", "no run in nowhere"),
    ],
)
def test_bad_usage_is_one_sentence(runs, args, said):
    save_run(runs, 1, [trial("t01")])
    save_run(runs, 2, [trial("t01")], benchmark="other/shop")
    save_run(runs, 3, [trial("t01", None)], state="sealed")
    result = command(*args.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert said in result.stderr
