"""A scanned receipt against today's stock and prices."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import ReceiptPrice, ReceiptStock
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Product, Store
from bitgn_agent.shop.scans import Item, Receipt, find_branch, read_receipt
from bitgn_agent.shop.scans.figures import money
from bitgn_agent.shop.tables import broken
from bitgn_agent.workflows.uploads import find_upload

DRIFT_CENTS = 1_000
DRIFT_SHARE = 0.2
"""An old price is believable within so many cents, or this share, of today's."""


@dataclass(frozen=True, slots=True)
class _Bought:
    product: Product
    quantity: int


async def receipt_stock(request: ReceiptStock, shop: Shop) -> Decision:
    """Yes when the receipt's branch is open and has every line today."""
    receipt, store = await _read(request.path, shop)
    if store is None:
        raise Abstain(f"{receipt.path} does not name exactly one of the shop's branches.")
    bought, stock = await asyncio.gather(_bought(receipt, shop), shop.stock(store.id, _candidates(receipt)))
    needed = Counter[str]()
    for line in bought:
        needed[line.product.sku] += 0 if line.product.digital else line.quantity
    return Decision(
        outcome=Outcome.OK,
        message=shop.yes_no(store.is_open and all(stock[sku].today >= n for sku, n in needed.items()), request.format),
        evidence=(receipt.path, store.path, *(line.product.path for line in bought)),
        notes=(
            f"{store.name} is {'open' if store.is_open else 'closed'}",
            *(f"{sku}: {n} needed, {stock[sku].today} available today" for sku, n in needed.items()),
        ),
    )


async def receipt_price(request: ReceiptPrice, shop: Shop) -> Decision:
    """Yes when today's prices come to within the tolerance of the receipt's sum, either way and without tax."""
    receipt, store = await _read(request.path, shop)
    if receipt.net is None:
        raise broken(receipt.path, receipt.footing[0].number, "the receipt does not show whether this includes tax")
    bought = await _bought(receipt, shop)
    today = sum(line.quantity * line.product.price_cents for line in bought)
    return Decision(
        outcome=Outcome.OK,
        message=shop.yes_no(abs(today - receipt.net) <= request.tolerance_cents, request.format),
        evidence=(receipt.path, *([store.path] if store else []), *(line.product.path for line in bought)),
        notes=(
            *(f"{line.quantity} x {line.product.sku} at {money(line.product.price_cents)}" for line in bought),
            f"{money(receipt.net)} then, {money(today)} today, {money(request.tolerance_cents)} allowed",
        ),
    )


async def _read(path: str | None, shop: Shop) -> tuple[Receipt, Store | None]:
    async def scan() -> Receipt:
        found = await find_upload(shop, path, "receipt", "quittung", "slip")
        return await asyncio.to_thread(read_receipt, await shop.text(found), found, shop.layout.ids("product"))

    receipt, stores = await asyncio.gather(scan(), shop.stores())
    return receipt, find_branch(receipt.heading, stores) or find_branch([*receipt.heading, *receipt.footing], stores)


def _candidates(receipt: Receipt) -> list[str]:
    return list(dict.fromkeys(sku for item in receipt.items for sku in item.sku.candidates))


async def _bought(receipt: Receipt, shop: Shop) -> list[_Bought]:
    products = {product.sku: product for product in await shop.products(_candidates(receipt))}
    return [_settle(item, receipt, products) for item in receipt.items]


def _settle(item: Item, receipt: Receipt, products: Mapping[str, Product]) -> _Bought:
    """The product and quantity of an item. Where the print leaves any doubt, the price must remove it."""
    readings = [_Bought(products[sku], n) for sku in item.sku.candidates if sku in products for n in item.quantities]
    if len(readings) == 1 and not item.sku.garbled and (item.proven or item.quantities == (1,)):
        return readings[0]
    gross = sum(each.total for each in receipt.items)
    net = item.total * (receipt.net or gross) / gross

    def gap(reading: _Bought) -> int:
        return abs(round(net / reading.quantity) - reading.product.price_cents)

    def doubt(reading: _Bought) -> float:
        """In lost letters: a changed price weighs as one and a half, and as one more for each quarter of the drift."""
        return item.sku.candidates[reading.product.sku] + (gap(reading) > 1) * (1.5 + 4 * gap(reading) / DRIFT_CENTS)

    # A product that the catalogue has dropped looks like a garbled sibling at nearly the same price.
    strict = item.sku.garbled and not item.sku.alone
    fits = [r for r in readings if gap(r) <= (1 if strict else max(DRIFT_CENTS, DRIFT_SHARE * r.product.price_cents))]
    fits.sort(key=doubt)
    if not fits:
        raise broken(receipt.path, item.line, f"no product of the catalogue fits both {item.sku.text} and its price")
    if fits[1:] and doubt(fits[1]) - doubt(fits[0]) < 0.5:
        rivals = " or ".join(f"{r.quantity} x {r.product.sku}" for r in fits[:2])
        raise broken(receipt.path, item.line, f"{item.sku.text} could be {rivals}")
    return fits[0]
