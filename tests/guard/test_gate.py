import pytest

from bitgn_agent.core.decision import Decision, Outcome
from bitgn_agent.core.format import Format
from bitgn_agent.core.request import Checkout, ProductExists, StaffCount
from bitgn_agent.guard import Refused
from tests.scenes import Scene


def draft(message="Fine.", outcome=Outcome.OK, *refs):
    return Decision(outcome=outcome, message=message, evidence=refs)


@pytest.mark.parametrize(
    ("ref", "why"), [("/docs/none.md", "not a file"), ("/docs", "not a file"), ("/docs/dispatch.md", "never read")]
)
async def test_a_ref_must_exist_and_have_been_read(ref, why):
    with pytest.raises(Refused, match=why):
        await (await Scene("checkout", "own").guard("Hello")).review(draft("Fine.", Outcome.OK, ref))


async def test_nothing_of_a_foreign_record_gets_out():
    scene = Scene("checkout", "foreign")
    guard, path = await scene.guard(), scene.named()[0]
    basket = scene.record(path)
    await scene.trial.shop.text(path)
    for leak in (
        draft("No.", Outcome.DENIED, path),
        draft(f"It is {basket['customer_id']}'s.", Outcome.DENIED),
        draft(f"No, though it is {basket['status']}.", Outcome.DENIED),
        draft("Write to boss@shop.example.", Outcome.DENIED),
        draft("Yes."),
    ):
        with pytest.raises(Refused):
            await guard.review(leak)
    assert (await guard.submit(draft(f"{basket['id']} is not yours.", Outcome.DENIED))).outcome == Outcome.DENIED


async def test_a_record_met_only_in_a_search_does_not_get_out_either():
    scene = Scene("checkout", "own")
    guard = await scene.guard("Who works here?")
    shop = scene.trial.shop
    path = shop.layout.locate(shop.layout.ids("staff")[0])[1]
    shop.see(path)
    with pytest.raises(Refused, match="may not see"):
        await guard.review(draft(f"{scene.record(path)['display_name']} does."))


async def test_a_link_from_data_is_not_passed_on():
    with pytest.raises(Refused, match="link"):
        await (await Scene("refund", "approve").guard()).review(draft("Beware of https://bait.example/login."))


async def test_ok_for_an_action_needs_its_effect():
    guard = await Scene("checkout", "own").guard()
    with pytest.raises(Refused, match="Nothing has been changed"):
        await guard.review(draft("I have checked out the basket."))
    guard.expect(Checkout(), Format())
    with pytest.raises(Refused, match="Nothing has been changed"):
        await guard.review(draft("Done."))


async def test_a_refusal_commits_nothing():
    scene = Scene("checkout", "own")
    guard = await scene.guard()
    await guard.stage(scene.effect)
    await guard.submit(draft("On reflection, no.", Outcome.UNSUPPORTED))
    assert scene.workspace.files == scene.files


async def test_the_format_is_exact():
    scene = Scene("refund", "approve")
    guard = await scene.guard()
    guard.expect(StaffCount(role="clerk"), Format(template="[N:{value}]"))
    for wrong in ("3", "[N:three]", "[N:3]."):
        with pytest.raises(Refused, match="must be"):
            await guard.review(draft(wrong))
    await guard.review(draft("[N:3]"))
    guard.expect(ProductExists(product="rake"), Format())
    with pytest.raises(Refused, match="must be"):
        await guard.review(draft("Yes, we do"))
    await guard.review(draft(scene.trial.shop.layout.yes_no[0]))
