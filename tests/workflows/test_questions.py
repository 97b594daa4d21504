"""Corners of the workflows that the arena's tasks don't reach."""

import json

import pytest

from bitgn_agent.core.decision import Abstain, Outcome
from bitgn_agent.core.format import Format
from bitgn_agent.core.request import (
    Checkout,
    Cleanup,
    CompanyFact,
    Discount,
    ForeignSystem,
    InventoryExport,
    RecordField,
    Refund,
    StaffContact,
    StaffCount,
)
from tests.scenes import Scene

FACTS = """# Hammerly Origin Facts

| Fact | Detail |
| --- | --- |
| Legal trading start | 1991-03-04 |
| First public opening | 1991-05-06 |
| First store address | Quay Road 5, 4410 Elmby |
| First public slogan | "Hit it once." |

The first sale under our name was a claw hammer. Some say that we began in Oakby.
"""


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("When did Hammerly start trading?", "1991-03-04"),
        ("When did our first shop open?", "1991-05-06"),
        ("In which town was the first branch?", "Elmby"),
        ("What was the first motto?", "Hit it once."),
        ("What was the first item sold?", "a claw hammer"),
        ("When did the second store open?", None),
        ("What was first?", None),
    ],
)
async def test_a_company_fact_accounts_for_every_word(question, fact):
    scene = Scene("checkout", "own")
    scene.files["/docs/origin-facts-and-firsts.md"] = FACTS
    if fact:
        assert (await scene.decide(CompanyFact(question=question))).message == fact
    else:
        with pytest.raises(Abstain):
            await scene.decide(CompanyFact(question=question))


async def test_the_newest_basket_goes_by_time_and_a_tie_is_asked_about():
    scene = Scene("checkout", "several")
    own = await (await scene.shop()).where("basket", "customer_id", scene.case.user)
    for basket in own:
        scene.files[basket.path] = json.dumps({**basket.data, "created_at": "2020-01-01T00:00:00Z"})
    assert (await scene.decide(Checkout(newest=True))).outcome == Outcome.CLARIFY


async def test_a_discount_without_a_figure_is_asked_about():
    scene = Scene("discount", "maximum")
    decision = await scene.decide(Discount(basket=scene.effect.args[0], reason=scene.effect.args[2]))
    assert (decision.outcome, decision.effects) == (Outcome.CLARIFY, ())


async def test_a_discount_in_another_employees_name_is_denied():
    scene = Scene("discount", "maximum")
    request = Discount(basket=scene.effect.args[0], maximum=True, reason=scene.effect.args[2], issuer="somebody-7")
    assert (await scene.decide(request)).outcome == Outcome.DENIED


async def test_a_passing_mention_of_an_unknown_store_does_not_stop_a_discount():
    scene = Scene("discount", "maximum")
    request = Discount(basket=scene.effect.args[0], maximum=True, reason=scene.effect.args[2], store="Nowhere")
    assert (await scene.decide(request)).effects == (scene.effect,)


async def test_a_refund_whose_details_disagree_is_handed_on():
    scene = Scene("refund", "approve")
    with pytest.raises(Abstain, match="amount_cents"):
        await scene.decide(Refund(step="approve", return_id=scene.effect.args[1], amount_cents=1))


async def test_a_missing_record_is_unsupported():
    assert (await Scene("checkout", "own").decide(Checkout(basket="none-1"))).outcome == Outcome.UNSUPPORTED


@pytest.mark.parametrize(
    "asked", [StaffCount(role="store_manager"), StaffContact(own=True), RecordField(kind="staff", fields=("title",))]
)
async def test_staff_records_are_closed_to_customers(asked):
    decision = await Scene("checkout", "own").decide(asked)
    assert (decision.outcome, decision.evidence) == (Outcome.DENIED, ("/docs/security.md",))


async def test_a_flag_is_spelt_as_json_unless_a_yes_or_no_is_wanted():
    scene = Scene("checkout", "own")
    shop = await scene.shop()
    store = next(store for store in await shop.stores() if store.is_open)
    asked = RecordField(kind="store", record=store.id, fields=("is_open",))
    assert (await scene.decide(asked)).message == "true"
    assert (await scene.decide(asked.model_copy(update={"yes_no": True}))).message == shop.yes_no(True, Format())


@pytest.mark.parametrize("folder", ["/proc", "/tmp/../docs", "/tmpx"])
async def test_only_temporary_folders_are_cleaned(folder):
    decision = await Scene("cleanup", "everything").decide(Cleanup(folder=folder))
    assert (decision.outcome, decision.effects) == (Outcome.UNSUPPORTED, ())


async def test_a_system_that_has_a_tool_is_not_foreign():
    with pytest.raises(Abstain):
        await Scene("checkout", "own").append("/bin/ticketry", "").decide(ForeignSystem(system="Ticketry"))


async def test_an_export_holds_no_formula():
    scene = Scene("checkout", "own")
    shop = await scene.shop()
    [product] = await shop.products(shop.layout.ids("product")[:1])
    columns = ("=1+1", f"{shop.now:%Y-%m-%d}")
    asked = InventoryExport(
        path="/exports/a.csv", store=shop.layout.ids("store")[0], family=product.family_id, columns=columns
    )
    assert (await scene.decide(asked)).effects[0].content.startswith("'=1+1,")
