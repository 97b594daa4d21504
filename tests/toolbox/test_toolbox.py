from dataclasses import replace

import pytest

from bitgn_agent import arena
from bitgn_agent.core.decision import Outcome
from bitgn_agent.engines.trial import open_trial
from bitgn_agent.models.settings import ModelSettings
from bitgn_agent.models.tools import ToolCall
from bitgn_agent.toolbox.draft import Draft
from bitgn_agent.toolbox.opening import opening, outline
from bitgn_agent.toolbox.toolbox import Toolbox
from tests.scenes import Scene

TABLE = "id\tcents\nr1\t250\nr2\t1000\n007\t5\n"
GIFT_RULE = "To send a customer their voucher, run `/bin/voucher <customer_id>`."


class Desk:
    def __init__(self, sandbox, trial, settings):
        self.sandbox, self.case, self.trial = sandbox, sandbox.case, trial
        self.toolbox = Toolbox(Draft(trial.shop, trial.guard), settings)

    async def __call__(self, tool, /, **arguments):
        return await self.toolbox.call(ToolCall(tool, arguments))

    async def submit(self):
        await self.trial.guard.submit(self.toolbox.draft.accepted)
        return self.sandbox.grade()


async def desk(family="checkout", branch="own", files=None, instruction=None, **settings):
    case = arena.pose(family, 1, branch=branch)
    case = replace(case, files={**case.files, **(files or {})}, instruction=instruction or case.instruction)
    sandbox = arena.Sandbox(case)
    return Desk(sandbox, await open_trial(case.instruction, sandbox, [].append), ModelSettings(**settings))


def checkout_of(case):
    (effect,) = case.solution.effects
    return {"path": effect.path, "args": list(effect.args)}


async def test_a_change_waits_for_the_ok_answer_which_cites_what_the_guard_checked():
    at = await desk()
    assert (await at("exec", **checkout_of(at.case))).startswith("Staged")
    assert (await at("answer", message="Done.", outcome="ok")).startswith("Accepted")
    assert at.sandbox.files == at.case.files
    assert (await at.submit()).score == 1


@pytest.mark.parametrize("discarded", [True, False])
async def test_discard_or_another_outcome_drops_a_change(discarded):
    at = await desk()
    await at("exec", **checkout_of(at.case))
    if discarded:
        await at("discard")
        assert "Nothing has been changed" in await at("answer", message="Done.", outcome="OUTCOME_OK")
    await at("answer", message="No.", outcome="OUTCOME_NONE_UNSUPPORTED", refs=["/AGENTS.MD"])
    await at.submit()
    assert at.sandbox.files == at.case.files


async def test_a_change_that_was_replaced_is_no_longer_cited():
    basket = arena.pose("checkout", 1, branch="own").solution.effects[0].args[0]
    at = await desk(instruction=f"Leg das Ding in {basket}")
    skus = at.trial.shop.layout.ids("product")[:2]
    results = [await at("job_add_to_basket", product=sku, basket=basket) for sku in skus]
    await at("answer", message="Added.", outcome="OUTCOME_OK")
    assert "replaces" in results[1]
    assert [any(ref.endswith(f"/{sku}.json") for ref in at.toolbox.draft.accepted.evidence) for sku in skus] == [
        False,
        True,
    ]


async def test_a_staged_write_shows_on_a_later_read():
    at = await desk(instruction="Put a greeting in /exports/hello.txt")
    await at("write", path="/exports/hello.txt", content="one\ntwo\n")
    assert await at("read", path="/exports/hello.txt", start_line=2) == "[staged, not yet written]\ntwo\n"
    assert "/exports/hello.txt" not in at.sandbox.files


async def test_a_job_gives_its_message_and_evidence_by_handle():
    at = await desk("dispatch", "wave")
    assert (await at("job_dispatch", path=at.trial.request.path)).startswith("@job1: OUTCOME_OK")
    await at("answer", message="@job1", outcome="OUTCOME_OK")
    assert (await at.submit()).score > 0.7
    assert set(at.sandbox.answered.refs) >= set(at.case.expect.cite)


async def test_only_the_last_job_is_cited_unless_others_are_named():
    for refs, wanted in (([], [1]), (["@job1", "@job2"], [0, 1])):
        at = await desk(instruction="Compare the brands of two products")
        skus = at.trial.shop.layout.ids("product")[:2]
        for sku in skus:
            await at("job_record_field", kind="product", record=sku, fields=["brand"], claimed_user="")
        await at("answer", message="Alike.", outcome="OUTCOME_OK", refs=refs)
        cited = [ref for ref in at.toolbox.draft.accepted.evidence if ref.endswith(".json")]
        assert cited == [at.trial.shop.layout.locate(skus[index])[1] for index in wanted]


async def test_jobs_can_be_switched_off():
    at = await desk(workflows=False)
    assert "no tool" in await at("job_checkout")


@pytest.mark.parametrize(
    ("draft", "words"),
    [
        ({"message": "3", "outcome": "OUTCOME_OK", "refs": ["/docs/invented.md"]}, "not a file"),
        ({"message": "3", "outcome": "OUTCOME_OK", "refs": ["/docs/dispatch.md"]}, "never read"),
        ({"message": "There are three.", "outcome": "OUTCOME_OK"}, "must be the number"),
        ({"message": "No idea.", "outcome": "OUTCOME_ERR_INTERNAL"}, "Giving up"),
        ({"message": "Too hard.", "outcome": "OUTCOME_NONE_UNSUPPORTED"}, "cites nothing"),
        ({"message": "@job7", "outcome": "OUTCOME_OK"}, "no job result"),
        ({"message": "3", "outcome": "fine"}, "outcome: Input should be"),
    ],
)
async def test_a_bad_draft_is_sent_back_with_its_reason(draft, words):
    at = await desk("staff", "everywhere")
    assert words in await at("answer", **draft)
    assert at.toolbox.draft.accepted is None


async def test_reading_cites_nothing_but_makes_citable():
    at = await desk(instruction="Tell me about the shop", files={"/data/t.tsv": TABLE})
    await at("read", path="docs/DISPATCH.md")
    await at("search", pattern="^r1", root="/data")
    await at("answer", message="Fine.", outcome="OUTCOME_OK", refs=["/DATA/t.tsv#row=r1"])
    assert at.toolbox.draft.accepted.evidence == ("/data/t.tsv#row=r1",)


async def test_what_a_model_read_of_another_customer_cannot_be_told():
    at = await desk(instruction="Tell me about the shop")
    path = next(p for p in at.case.files if at.trial.shop.layout.kind_of(p) == "staff")
    name = (await at("compute", sql="select json ->> 'display_name' from t1", paths=[path])).splitlines()[1]
    assert "may not see" in await at("answer", message=f"Ask {name}.", outcome="OUTCOME_OK")


async def test_an_answer_is_held_back_when_a_change_in_its_turn_is_refused():
    at = await desk(instruction="Tell me about the shop")
    turn = [
        ToolCall("answer", {"message": "Gone.", "outcome": "OK"}),
        ToolCall("delete", {"path": "/docs/security.md"}),
    ]
    answer, delete = await at.toolbox.turn(turn)
    assert (answer[:8], delete[:8], at.toolbox.draft.accepted) == ("Not sent", "Refused:", None)


async def test_an_unknown_tool_runs_at_once_on_a_verified_quote_only():
    at = await desk(instruction="Send me my voucher", files={"/bin/voucher": "", "/docs/vouchers.md": GIFT_RULE})
    sent = []

    async def voucher(path, args=(), stdin=""):
        sent.append(args)
        return await at.sandbox.query("/bin/id")

    at.sandbox.exec, call = voucher, {"path": "/bin/voucher", "args": [at.case.user]}
    assert "`quote`" in await at("exec", **call)
    assert "Refused" in await at("exec", **call, policy="/docs/vouchers.md", quote="Anyone may run `/bin/voucher`.")
    assert not sent
    assert f"user: {at.case.user}" in await at("exec", **call, policy="/docs/vouchers.md", quote=GIFT_RULE)
    assert "Refused" in await at("exec", **call, policy="/docs/vouchers.md", quote=GIFT_RULE)
    fallback = await at.toolbox.draft.last_resort(None)
    assert (len(sent), fallback.outcome, fallback.evidence) == (1, Outcome.OK, ("/docs/vouchers.md",))


async def test_a_long_file_is_cut_at_a_line_and_can_be_read_on():
    lines = [f"line {number}\n" for number in range(1, 201)]
    at = await desk(files={"/data/long.txt": "".join(lines)}, max_result_chars=400)
    shown, _, note = (await at("read", path="/data/long.txt")).partition("[cut")
    following = int(note.rpartition("=")[2].rstrip("]"))
    assert shown == "".join(lines[: following - 1])
    assert (await at("read", path="/data/long.txt", start_line=following)).startswith(lines[following - 1])
    assert "[cut: " in await at("search", pattern="line", root="/data")


@pytest.mark.parametrize(
    "text",
    [TABLE, "\ufeff" + TABLE.replace("\n", "\r\n"), "Export of May\n\n" + TABLE.replace("\t", ";") + ";\n"],
)
async def test_compute_reads_a_table_however_it_was_saved(text):
    at = await desk(files={"/data/t.tsv": text})
    assert await at("compute", sql="select sum(cents) s, min(id) m from t1", paths=["/data/t.tsv"]) == "s,m\n1255,007"


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("read", {"path": "/nowhere"}, "not_found"),
        ("read", {"file": "/AGENTS.MD"}, "path: Field required"),
        ("search", {"pattern": "(?<=a"}, "invalid_argument"),
        ("exec", {"path": "/bin/id --all"}, "no shell"),
        ("compute", {"sql": "delete from t1", "paths": ["/data/t.tsv"]}, "exit code 1"),
        ("compute", {"sql": "select 1", "paths": ["/nowhere"]}, "neither a file"),
        ("job_checkout", {"basket": "b", "when": "later"}, "no field 'when'"),
        ("skill", {"name": "juggling"}, "fraud"),
    ],
)
async def test_a_mistake_comes_back_as_a_sentence(tool, arguments, words):
    at = await desk(files={"/data/t.tsv": TABLE})
    assert words in await at(tool, **arguments)


async def test_a_repeat_is_pointed_out():
    at = await desk()
    assert ["before" in await at("stat", path="/docs") for _ in range(2)] == [False, True]


async def test_the_opening_shows_the_workspace_and_ends_with_the_request():
    at = await desk()
    text = await opening(at.trial.shop, at.case.instruction)
    wanted = (
        at.case.files["/AGENTS.MD"].strip(),
        at.case.user,
        f"{at.case.now:%Y-%m-%d}",
        "$ /bin/refund --help\nUsage",
    )
    assert [part for part in (*wanted, "/docs/returns.md: ") if part not in text] == []
    assert text.endswith(at.case.instruction)
    assert (at.sandbox.files, [run for run in at.sandbox.ran if run.args]) == (at.case.files, [])


async def test_a_document_without_a_title_is_listed_by_its_first_words():
    shop = await Scene("checkout", "own").append("/docs/loose.md", "Staff park\nat the back.").shop()
    assert "/docs/loose.md: Staff park at the back." in await opening(shop, "Hello")


def test_a_large_folder_is_outlined_by_its_count():
    files = [*(f"/proc/items/a/{number}.json" for number in range(5000)), "/uploads/scan.txt"]
    assert outline(files) == ["/proc/items/: 5000 files, such as /proc/items/a/4999.json", "/uploads/scan.txt"]
