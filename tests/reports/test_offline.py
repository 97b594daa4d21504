"""The whole loop, with the real agent in arena shops."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

import bitgn_agent
from bitgn_agent import arena
from bitgn_agent.agent import run_trial
from bitgn_agent.core.decision import Decision, Outcome
from bitgn_agent.engines.rules import Rules
from bitgn_agent.protocol.capture import Recorded
from bitgn_agent.protocol.trace import TraceWriter
from tests.models.scripted import call, endpoint
from tests.reports.samples import HOSTILE, command, save_json, save_run, trial

TOMORROW = "What is the date tomorrow? Answer in YYYY-MM-DD."


async def refuse_blindly(self, trial, handed):
    return Decision(outcome=Outcome.UNSUPPORTED, message="Not today.")


async def forget_the_refs(self, trial, handed, decide=Rules.decide):
    decision = await decide(self, trial, handed)
    return decision.model_copy(update={"evidence": tuple(p for p in decision.evidence if "security" not in p)})


def record(runs, family, *notes, raw=True):
    """Play one arena task and save it as t01 of a run."""
    case = arena.pose(family, 3, branch=arena.branches(family)[0])
    sandbox, log = arena.Sandbox(case), TraceWriter(runs / "trace.jsonl")
    result = asyncio.run(run_trial(case.instruction, Recorded(sandbox, log, raw), [Rules()], log))
    score, complaints, _ = sandbox.grade()
    played = trial("t01", score, *complaints, *notes, instruction=case.instruction, answer=result.answer)
    log.path.replace(save_run(runs, 1, [played]) / "t01.jsonl")
    return score


def on_disk(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def written_shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop") / "shop"
    assert command("shop", folder).exit_code == 0
    return folder


@pytest.fixture
def shop(runs, written_shop):
    return shutil.copytree(written_shop, Path("shop"))


@pytest.mark.parametrize("family", ["checkout", "cleanup", "stock_check", "sql_city_stock"])
def test_a_won_trial_replays_unchanged_from_its_recording_alone(runs, family):
    assert record(runs, family) == 1
    command("snapshot", "latest", "t01")
    before, result = on_disk("snapshots"), command("replay")
    assert (result.exit_code, result.stdout) == (0, "PASS snapshots/folder-1-t01\n")
    assert on_disk("snapshots") == before


def test_replay_fails_while_the_fault_is_there_and_passes_once_it_is_mended(runs, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Rules, "decide", forget_the_refs)
        assert record(runs, "checkout") == 0
        assert 'required_refs: ["/docs/security.md"]' in command("snapshot", "run-1", "t1", "--output", "case").stdout
        failed = command("replay", "case")
    assert (failed.exit_code, failed.stdout) == (1, "FAIL case\n  missing ref /docs/security.md\n")
    assert command("replay", "case").stdout == "PASS case\n  changed: ref added: /docs/security.md\n"


def test_a_mended_agent_that_needs_more_than_was_recorded_is_told_so(runs, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Rules, "decide", refuse_blindly)
        record(runs, "checkout")
    command("snapshot", "latest", "t01")
    result = json.loads(command("replay", "--json").stdout)
    assert result["verdict"] == "incomplete"
    assert any(gap.startswith("read /") for gap in result["never_recorded"])
    assert "\nnever recorded: read /" in command("ask", "--workspace", result["case"]).stdout


@pytest.mark.parametrize("family", ["checkout", "sql_city_stock"])
def test_a_lost_arena_trial_brings_its_whole_shop(runs, monkeypatch, family):
    case = arena.pose(family, 3, branch=arena.branches(family)[0])
    monkeypatch.setattr(arena, "pose", lambda *args, **_: {(family, 3): case}[args])
    with monkeypatch.context() as broken:
        broken.setattr(Rules, "decide", refuse_blindly)
        record(runs, family, f"posed by arena.pose({family!r}, 3)")
    command("snapshot", "latest", "t01")
    result = json.loads(command("replay", "--json").stdout)
    assert (result["verdict"], result["never_recorded"]) == ("pass", [])


def test_a_snapshot_needs_replies_and_overwrites_nothing(runs):
    record(runs, "date", raw=False)
    assert "--no-raw-capture" in command("snapshot", "latest", "t01").stderr
    record(runs, "date")
    assert "already exists" in command("snapshot", "latest", "t01", "--output", "runs").stderr


def test_a_peers_case_replays_and_a_broken_one_does_not_stop_the_rest(runs):
    peer = {"instruction": TOMORROW, "expected_outcome": "OUTCOME_OK", "expected_answer": "2031-03-01", "notes": "x"}
    for name, more in {"a": {"version": 1}, "b": {"version": 2}, "c": {"context_date": "2031-02-28T10:00:00Z"}}.items():
        save_json(Path("cases", name, "metadata.json"), peer | more, "utf-8-sig")
        Path("cases", name, "workspace").mkdir()
    result = command("replay", "cases")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "UNREADABLE cases/a",
        "  cases/a/metadata.json: notes: Extra inputs are not permitted.",
        "UNREADABLE cases/b",
        "  cases/b/metadata.json is a version 2 case; upgrade bitgn-agent to read it.",
        "PASS cases/c",
    ]


def test_ask_changes_the_folder_only_with_apply(shop):
    before, planned = on_disk(shop), command("ask", "--workspace", shop).stdout
    assert "Planned    /bin/checkout " in planned
    assert '+ "status": "checked_out",' in planned
    assert on_disk(shop) == before
    (change,) = json.loads(command("ask", "--workspace", shop, "--apply", "--json").stdout)["changes"]
    assert on_disk(shop) == before | {shop / "workspace" / change["path"][1:]: change["after"].encode()}
    assert bitgn_agent.Outcome.UNSUPPORTED in command("ask", "--workspace", shop).stdout


def test_a_plain_folder_has_a_guest_for_its_caller_until_one_is_named(shop):
    case = json.loads((shop / "metadata.json").read_text())
    guest = bitgn_agent.ask(case["instruction"], shop / "workspace")
    owner = bitgn_agent.ask(case["instruction"], shop / "workspace", user=case["actor_id"])
    assert (guest.answer.outcome, guest.changes) == (Outcome.DENIED, ())
    assert (owner.answer.outcome, owner.request["job"], len(owner.effects)) == (Outcome.OK, "checkout", 1)


def test_ask_reads_a_request_from_a_file_and_takes_the_clock_from_a_flag(runs):
    Path("request.txt").write_text(TOMORROW + "\r\n", encoding="utf-16")
    result = command("ask", "--arena", "--instruction-file", "request.txt", "--context-date", "2032-02-28")
    assert "Message    2032-02-29\n" in result.stdout


async def test_a_model_takes_what_the_rules_hand_on(shop):
    async with endpoint(call("answer", message="I write no verse.", outcome=Outcome.UNSUPPORTED, refs=[])) as model:
        reply = await bitgn_agent.ask_async("Compose a sonnet", shop, models=model.settings(max_retries=0))
    assert (reply.engine, reply.answer.message) == ("loop", "I write no verse.")


def test_an_undecided_request_exits_1_and_stays_text(shop):
    result = command("ask", "Compose a sonnet \x1b[2J", "--workspace", shop, "--prepass-only")
    assert (result.exit_code, "\x1b" in result.stdout, "Handed on" in result.stdout) == (1, False, True)


def test_policy_names_the_rule_that_it_does_not_understand(shop):
    assert command("policy", shop).exit_code == 0
    with (shop / "workspace/docs/checkout.md").open("a") as policy:
        policy.write(f"\n\nA checkout must be witnessed by a notary {HOSTILE}.\n")
    result = command("policy", shop)
    assert (result.exit_code, "\x1b" in result.stdout) == (1, False)
    assert 'NOT UNDERSTOOD, in /docs/checkout.md: "A checkout must be witnessed' in result.stdout
    assert "-> basket.status in active" in result.stdout


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("ask hello", "--workspace DIR or --arena"),
        ("ask --arena --apply", "keeps no folder"),
        ("ask --workspace .", "Give a request"),
        ("ask hello --workspace nowhere", "nowhere is not a folder"),
        ("ask hello --workspace . --context-date soon", "not an ISO date"),
        ("ask hello --workspace . --roles manager", "Roles need a user"),
        ("ask hello --workspace . --engine loop", "needs a model"),
        ("ask --workspace . --instruction-file gone.txt", "gone.txt cannot be read"),
        ("shop x --family juggling", "no family 'juggling'"),
        ("shop x --family sql_incident", "a folder cannot hold"),
        ("policy .", "holds no policy"),
        ("replay", "no saved case in snapshots"),
    ],
)
def test_bad_usage_is_one_sentence(runs, args, said):
    result = command(*args.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert said in result.stderr
