import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent import arena
from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.workspace import Listing, WorkspaceError
from bitgn_agent.shop import Layout, Shop
from bitgn_agent.shop.opening import parse_actor
from bitgn_agent.shop.sql import quoted
from tests.scenes import Scene

folder = st.from_regex(r"/[a-z]{2,6}/[a-z]{2,6}(-[a-z]{2,5})?", fullmatch=True)
token = st.from_regex(r"[A-Za-z0-9<>()]{1,8}", fullmatch=True)


@given(st.lists(folder, min_size=2, max_size=2, unique=True), token, token, st.sampled_from([" ", "\n"]))
def test_roots_and_tokens_come_from_agents_md(roots, yes, no, gap):
    text = (
        f"Baskets are in{gap}`{roots[0]}`. See `{roots[1]}` for{gap}payments.\n\n"
        f"Answer yes/no questions with{gap}`{yes}` or `{no}`."
    )
    layout = Layout(text, [f"{roots[0]}/c 1/K_9.json", f"{roots[1]}/p-1.json"])
    assert layout.locate("k_9") == ("basket", f"{roots[0]}/c 1/K_9.json")
    assert layout.ids("payment") == ["p-1"]
    assert layout.yes_no == (yes, no)


@pytest.mark.parametrize(
    ("printed", "kind"),
    [
        ("user: c-1\nroles: customer\n", "customer"),
        ("user: e_1\r\nroles: RoleEmployee, RoleCustomerService\r\n", "employee"),
        ("user: anonymous\nroles: GUEST\n", "guest"),
        ("user: c-1\n", "guest"),
        ("", "guest"),
    ],
)
def test_the_caller(printed, kind):
    assert parse_actor(printed).kind == kind


def test_an_id_is_found_in_a_text_whatever_joins_its_parts():
    layout = Layout("", ["/proc/baskets/cart.7.json", "/proc/payments/p-1.json"])
    assert {kind for kind, _ in layout.named_in("Is cart.7. paid by p-1.json?")} == {"basket", "payment"}


def test_roles_match_whole_in_either_spelling():
    actor = parse_actor("user: e\nroles: RoleEmployee, RoleDiscountRequester")
    assert actor.holds("discount_requester")
    assert not actor.holds("discount_manager")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_stays_text_in_sql(text):
    with sqlite3.connect(":memory:") as db:
        assert db.execute(f"select {quoted(text)}").fetchone() == (text,)


class Capped(arena.Sandbox):
    """A platform that cuts searches and trees short."""

    async def search(self, root, pattern, limit=0):
        return await super().search(root, pattern, 1)

    async def tree(self, root, level=0):
        whole = await super().tree(root, level)
        return whole if level or len(whole.entries) < 30 else Listing(whole.entries[:30], truncated=True)


class Strict(arena.Sandbox):
    """A platform that takes no search of ours."""

    async def search(self, root, pattern, limit=0):
        raise WorkspaceError("invalid_argument", "limit is too high")


@pytest.mark.parametrize("platform", [Capped, Strict])
async def test_a_cut_or_rejected_search_or_tree_loses_nothing(platform):
    scene = Scene("checkout", "several")
    whole, cut = await scene.shop(), await Shop.open(scene.sandbox(platform))
    assert sorted(cut.layout.files) == sorted(whole.layout.files)
    assert await cut.stores() == await whole.stores()
    own = await cut.where("basket", "customer_id", scene.case.user)
    assert len(own) > 1
    assert own == await whole.where("basket", "customer_id", scene.case.user)


async def test_sql_pages_past_the_row_limit():
    shop = await Shop.open(arena.Sandbox(arena.pose("sql_fraud", 1)))
    query = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 250) select i from n order by 1"
    assert [int(row["i"]) for row in await shop.sql.rows(query)] == list(range(1, 251))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "not valid JSON"), ('{"id": ', "not valid JSON"), ("[]", "JSON object"), ("[" * 100_000, "not valid JSON")],
    ids=["empty", "torn", "list", "deep"],
)
async def test_a_broken_record_is_named(text, cause):
    scene = Scene("checkout", "own")
    path = scene.named()[0]
    scene.files[path] = text
    with pytest.raises(Abstain, match=f"{path} .*{cause}"):
        await (await scene.shop()).record("basket", scene.effect.args[0])


async def test_a_record_with_a_bom_and_crlf_reads_the_same():
    scene = Scene("checkout", "own")
    stores = await (await scene.shop()).stores()
    for store in stores:
        scene.files[store.path] = "\ufeff" + json.dumps(scene.record(store.path), indent=1).replace("\n", "\r\n")
    assert await (await scene.shop()).stores() == stores
