"""Checkout and basket edits."""

import asyncio
import json

from bitgn_agent.core.decision import Abstain, Decision, Outcome, Write
from bitgn_agent.core.request import AddToBasket, Checkout
from bitgn_agent.policy import Rulebook
from bitgn_agent.policy.library import everything, rulebook
from bitgn_agent.shop import Shop
from bitgn_agent.shop.opening import moment
from bitgn_agent.shop.records import Record
from bitgn_agent.workflows.action import Case, in_status, which
from bitgn_agent.workflows.products import matching, which_product


async def checkout(request: Checkout, shop: Shop) -> Decision:
    """Check out the caller's basket, if every line is in stock."""
    book, baskets = await _baskets(request, shop)
    if len(baskets) > 1:
        return which(shop, book, baskets)
    case = Case(shop, book, {"basket": baskets[0] if baskets else None})
    if refusal := await case.refusal():
        return refusal
    return case.decision(Outcome.OK, f"Checked out {baskets[0].id}.", book.effect(basket_id=baskets[0].id))


async def add_to_basket(request: AddToBasket, shop: Shop) -> Decision:
    """Add a product to the caller's basket. Stock plays no part: a basket is also a wish list."""
    (book, baskets), _ = await asyncio.gather(_baskets(request, shop), shop.product_names(request.product))
    if len(baskets) > 1:
        return which(shop, book, baskets)
    case = Case(shop, book, {"basket": baskets[0] if baskets else None}, {"quantity": request.quantity})
    if refusal := await case.refusal():
        return refusal
    products = await matching(shop, request.product)
    if len(products) != 1:
        return which_product(products, case.evidence())
    basket, product = baskets[0], products[0]
    case.cited.append(product.path)
    edited = with_line(await shop.text(basket.path), product.sku, request.quantity)
    message = f"Added {request.quantity} x {product.sku} to {basket.id}."
    return case.decision(Outcome.OK, message, Write(path=basket.path, content=edited))


def with_line(text: str, sku: str, quantity: int) -> str:
    """A basket's file with more units of a SKU, laid out as it was."""
    data = json.loads(text.removeprefix("\ufeff"))
    lines = data.setdefault("lines", [])
    if line := next((line for line in lines if line.get("sku") == sku), None):
        line["quantity"] += quantity
    else:
        lines.append({"sku": sku, "quantity": quantity})
    if "\n" in text.strip():
        return json.dumps(data, indent=2, ensure_ascii=False)
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)


def newest(records: list[Record]) -> list[Record]:
    """The record created last; several if they tie."""
    times = [moment(record.get("created_at")) for record in records]
    if None in times:
        raise Abstain(f"{records[times.index(None)].path} has no readable `created_at`")
    last = max(filter(None, times), default=None)
    return [record for record, time in zip(records, times, strict=True) if time == last]


async def _baskets(request: Checkout | AddToBasket, shop: Shop) -> tuple[Rulebook, list[Record]]:
    """The rules, and the baskets that the request can mean."""
    named = request.basket
    finding = shop.files.records("basket", [named]) if named else shop.where("basket", "customer_id", shop.actor.id)
    baskets, _ = await asyncio.gather(finding, everything(shop))
    book = await rulebook(shop, request.job, baskets, product=getattr(request, "product", ""))
    if not named:
        baskets = in_status(book, "basket", baskets)
    return book, newest(baskets) if request.newest and not named else baskets
