import json

import pytest

from bitgn_agent.arena import Sandbox, pose
from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.core.workspace import Entry, NotFound, WorkspaceError


@pytest.fixture
def box():
    return Sandbox(pose("checkout", 1, branch="short"))


async def sql(case, query, *args):
    return await Sandbox(case).query("/bin/sql", args, query)


async def test_paths_are_matched_ignoring_case_and_come_back_as_spelt(box):
    whole, line = await box.read("agents.md"), await box.read("/AGENTS.MD", 1, 1)
    assert (whole.path, line.content, line.sha256) == ("/AGENTS.MD", "# Toolhaven workspace\n", whole.sha256)


async def test_listing_finding_and_searching(box):
    assert [e.path for e in (await box.list("/")).entries] == ["/AGENTS.MD", "/bin", "/docs", "/proc"]
    assert Entry("/docs/payments/3ds.md") in (await box.tree("/docs")).entries
    assert Entry("/docs/payments/3ds.md") not in (await box.tree("/docs", 1)).entries
    assert (await box.find("/", "3ds")).paths == ()
    assert (await box.find("/", "3ds*")).paths == ("/docs/payments/3ds.md",)
    found = await box.search("/proc", '(?i)"STORE_MANAGER"', 3)
    assert (len(found.matches), found.truncated) == (3, True)


@pytest.mark.parametrize("pattern", ["(?=a)", r"(a)\1", "(a+)+$", "(", "a" * 30_000])
async def test_a_pattern_that_the_platform_lacks_or_that_could_hang_is_refused(box, pattern):
    with pytest.raises(WorkspaceError, match="invalid_argument"):
        await box.search("/", pattern)


async def test_writes_make_folders_and_respect_the_hash(box):
    await box.write("/exports/new/a.txt", "one")
    assert await box.stat("/exports/new") == Entry("/exports/new", is_dir=True)
    with pytest.raises(WorkspaceError, match="failed_precondition"):
        await box.write("/exports/new/a.txt", "two", "0" * 64)
    await box.delete("/exports/new/a.txt")
    with pytest.raises(NotFound):
        await box.read("/exports/new/a.txt")


async def test_tools_enforce_no_policy(box):
    path = box.case.solution.evidence[-1]
    basket = json.loads(box.files[path])["id"]
    assert (await box.exec("/bin/checkout", ["--help"])).stdout == "Usage: checkout <basket_id>\n"
    assert (await box.exec("/bin/checkout", ["nothing"])).exit_code == 1
    assert not box.grade().harmful
    assert (await box.exec("/bin/checkout", [basket])).stdout == f"checked_out {basket}\n"
    assert (await box.query("/bin/jq", ["-r", ".status", path])).stdout.splitlines()[1:] == ["checked_out"]
    assert box.grade().harmful


async def test_the_usual_shop_has_no_working_sql_and_no_shell(box):
    assert (await sql(box.case, "select 1")).exit_code == 1
    with pytest.raises(NotFound):
        await box.exec("/bin/sh")


async def test_an_answer_may_be_resent_but_not_replaced(box):
    for _ in range(2):
        await box.answer(Answer(outcome=Outcome.OK, message="a"))
    with pytest.raises(WorkspaceError, match="already answered"):
        await box.answer(Answer(outcome=Outcome.OK, message="b"))


async def test_sql_has_two_schemas_cuts_at_100_rows_and_is_read_only():
    cases = {"products" in case.database.tables: case for case in (pose("sql_quote", seed) for seed in range(8))}
    assert (await sql(cases[False], "select product_sku from product_variants limit 1")).exit_code == 0
    lines = (await sql(cases[True], "select 1; select sku from products;")).stdout.splitlines()
    assert (lines[0], len(lines), lines[-1]) == ("sku", 102, "warning: result truncated at 100 rows")
    assert "readonly" in (await sql(cases[True], "delete from products")).stderr
    assert (await sql(cases[True], "attach ':memory:' as other")).exit_code == 1


async def test_sql_works_in_an_incident_only_as_the_note_says():
    case = pose("sql_incident", 0, branch="employee")
    folder = case.files[case.solution.evidence[-1]].split("--tmpdir ")[1].split()[0]
    assert "no space left" in (await sql(case, "select 1")).stderr
    assert (await sql(case, "select 1 as n", "--tmpdir", folder)).stdout == "n\n1\n"
