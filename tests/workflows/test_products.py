"""Which leanings of the resolver settle which questions."""

import pytest

from bitgn_agent.core.decision import Abstain, Outcome
from bitgn_agent.core.request import FindSku, ProductExists
from bitgn_agent.shop.resolver import NoMatch, One, Unsure
from bitgn_agent.workflows.products import find_sku, matching, product_exists
from tests.scenes import Scene


async def leaning_shop(leaning):
    shop = await Scene("sku_lookup", None).shop()
    sku = (await shop.product_names(""))[0].id

    async def resolve(description, excluded=()):
        return Unsure((sku,), leaning(sku))

    shop.resolve = resolve
    return shop, sku


async def test_a_leaning_to_one_product_settles_only_its_sku():
    shop, sku = await leaning_shop(One)
    assert (await find_sku(FindSku(product="it"), shop)).message == sku
    with pytest.raises(Abstain):
        await product_exists(ProductExists(product="it"), shop)
    with pytest.raises(Abstain):
        await matching(shop, "it")


async def test_a_leaning_to_none_settles_only_whether_it_exists():
    shop, _ = await leaning_shop(lambda sku: NoMatch())
    decision = await product_exists(ProductExists(product="it"), shop)
    assert (decision.outcome, decision.rule) == (Outcome.OK, "No product fits the whole description.")
    with pytest.raises(Abstain):
        await find_sku(FindSku(product="it"), shop)
