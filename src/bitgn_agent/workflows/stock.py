"""Questions about stock, and the inventory export."""

import asyncio
import csv
import io
import re
from collections.abc import Callable, Sequence
from datetime import date

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, ProductDoubt, Write
from bitgn_agent.core.request import InventoryExport, Quote, StockCheck, StockCount, StockTotal
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Product, Stock, Store
from bitgn_agent.shop.tables import inert
from bitgn_agent.workflows.products import answered, matching, which_product

# Given a SKU's stock, the quantity, and its units with incoming stock included.
_TESTS: dict[str, Callable[[Stock, int, int], bool]] = {
    "at_least": lambda stock, n, later: stock.today >= n,
    "fewer_than": lambda stock, n, later: stock.today < n,
    "held_by_reservations": lambda stock, n, later: stock.today < n <= stock.on_hand,
    "reached_with_incoming": lambda stock, n, later: stock.today < n <= later,
    "short_with_incoming": lambda stock, n, later: later < n,
    "at_least_with_incoming": lambda stock, n, later: later >= n,
}


async def stock_check(request: StockCheck, shop: Shop) -> Decision:
    """Whether a store has so many units of one product today. Whether it is open plays no part."""
    guides = policy.cite(shop, "availability", "catalogue")
    store, products, excluded = await asyncio.gather(
        _stocked(shop, request.store),
        matching(shop, request.product, request.excluded),
        _excluded_to_cite(shop, request.excluded),
    )
    if len(products) > 1:
        return which_product(products, guides)
    units = (await shop.stock(store.id, [products[0].sku]))[products[0].sku].today if products else 0
    cited = products if units or not _cites_only_available(shop) else []
    message = request.format.fill(shop.yes_no(units >= request.quantity, request.format))
    return answered(message, f"{store.name} has {units} today.", [*guides, store.path], [*cited, *excluded])


async def stock_count(request: StockCount, shop: Shop) -> Decision:
    """How many of the listed products pass a test at one store."""
    guide = policy.cite(shop, "availability")
    store, products = await asyncio.gather(
        _stocked(shop, request.store),
        asyncio.gather(*(_one(shop, description) for description in request.products)),
    )
    stock = await shop.stock(store.id, (product.sku for product in products))

    def passes(product: Product) -> bool:
        row = stock[product.sku]
        return _TESTS[request.test](row, request.quantity, row.today + row.due_within(request.days))

    counted = list({product.sku: product for product in products if passes(product)}.values())
    cited = [product for product in counted if stock[product.sku].today] if _cites_only_available(shop) else products
    rule = f"{request.test} {request.quantity}: {', '.join(product.sku for product in counted) or 'none'}."
    return answered(request.format.fill(len(counted)), rule, [*guide, store.path], cited)


async def stock_total(request: StockTotal, shop: Shop) -> Decision:
    """The units of one product that a store, or all of a city's, have today."""
    guide = policy.cite(shop, "availability")
    products, _ = await asyncio.gather(matching(shop, request.product), shop.stores())
    if len(products) != 1:
        return which_product(products, guide)
    if not (request.store or request.city):
        raise Abstain("the request names no store and no city")
    stores = [await shop.store(request.store)] if request.store else await shop.stores_in(request.city or "")
    stocks = await asyncio.gather(*(shop.stock(store.id, [products[0].sku]) for store in stores))
    units = [stock[products[0].sku].today for stock in stocks]
    rule = ", ".join(f"{store.name} has {count}" for store, count in zip(stores, units, strict=True))
    return answered(request.format.fill(sum(units)), rule, [*guide, *(store.path for store in stores)], products)


async def quote(request: Quote, shop: Shop) -> Decision:
    """A table of each row's SKU and its stock at the caller's store."""
    own, found = await asyncio.gather(
        shop.record("staff", shop.actor.id), asyncio.gather(*(matching(shop, row.product) for row in request.rows))
    )
    if own is None or len(request.columns) != 4:
        raise Abstain("a quote needs a caller with a store of their own, and a table of four columns")
    store = await shop.store(str(own.get("store_id")))
    exact = [products[0] if len(products) == 1 else None for products in found]
    stock = await shop.stock(store.id, (product.sku for product in exact if product))
    table = ["\t".join(request.columns)]
    for row, product in zip(request.rows, exact, strict=True):
        units = stock[product.sku].today if product else None
        cells = (
            (product.sku, units, str(stock[product.sku].today >= row.quantity).lower())
            if product
            else ("", "", "false")
        )
        table.append("\t".join(map(str, (row.row_id, *cells))))
    rule = "A row matches when it names exactly one product and the store has its quantity today."
    return answered("\n".join(table), rule, [store.path], list(filter(None, exact)))


async def inventory_export(request: InventoryExport, shop: Shop) -> Decision:
    """A family's stock by day: today's same-day units, then what arrives on exactly each later day."""
    guide = policy.cite(shop, "availability")
    store, products = await asyncio.gather(_stocked(shop, request.store), shop.catalogue.family(request.family))
    if not products:
        raise Abstain(f"no product has the family {request.family!r}")
    offsets = [_days_ahead(shop, column) for column in request.columns[1:]]
    stock = await shop.stock(store.id, (product.sku for product in products))
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow([inert(request.columns[0]), *request.columns[1:]])
    for sku, row in sorted(stock.items()):
        arriving = (sum(units for due, units in row.incoming if due == days) if days else row.today for days in offsets)
        writer.writerow([inert(sku), *arriving])
    rule = "Today's column holds same-day units, and each later one what arrives on that day."
    decision = answered(request.format.fill(request.path), rule, [*guide, store.path], products)
    return decision.model_copy(update={"effects": (Write(path=request.path, content=table.getvalue()),)})


def _days_ahead(shop: Shop, column: str) -> int:
    try:
        days = (date.fromisoformat(column) - shop.now.date()).days
    except ValueError:
        raise Abstain(f"the column {column!r} is not a date") from None
    if days < 0:
        raise Abstain(f"the column {column} lies in the past, and the records keep no history")
    return days


async def _stocked(shop: Shop, mention: str) -> Store:
    """A store, with its stock fetched while the products are still being found."""
    store = await shop.store(mention)
    await shop.stock(store.id, ())
    return store


async def _one(shop: Shop, description: str) -> Product:
    products = await matching(shop, description)
    if len(products) != 1:
        doubt = ProductDoubt(description=description, candidates=tuple(product.sku for product in products))
        raise Abstain(f"{description!r} does not name exactly one product", doubt if products else None)
    return products[0]


async def _excluded_to_cite(shop: Shop, excluded: Sequence[str]) -> list[Product]:
    """Some workspaces want every mentioned SKU cited, and some except the one that the request rules out."""
    guide = await policy.document(shop, "catalogue") if excluded else None
    text = " ".join(guide.text.split()) if guide else ""
    wanted = re.search(r"\b(mention|exclud|rule[sd] out)", text, re.I)
    excepted = re.search(r"\b(don.t|do not|never) (quote|cite)|\bnot be (quoted|cited)", text, re.I)
    return await shop.products(excluded) if wanted and not excepted else []


def _cites_only_available(shop: Shop) -> bool:
    return bool(re.search(r"\b(not|never) (reference|cite) unavailable", " ".join(shop.layout.agents_md.split()), re.I))
