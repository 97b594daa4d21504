"""Questions about the catalogue."""

import asyncio
from collections.abc import Sequence

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, Outcome, ProductDoubt
from bitgn_agent.core.request import CatalogueCount, FindSku, PriceCount, ProductExists
from bitgn_agent.policy.addenda import CountScope
from bitgn_agent.policy.library import addenda
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Product
from bitgn_agent.shop.resolver import NoMatch, One, Resolution, Unsure, resolve_name
from bitgn_agent.shop.resolver.resolution import ids_of


async def matching(
    shop: Shop, description: str, excluded: Sequence[str] = (), *, enough: tuple[type[Resolution], ...] = ()
) -> list[Product]:
    """The products that a description means. Hands on where the resolver is unsure, unless its leaning is `enough`."""
    found = await shop.resolve(description, excluded)
    if isinstance(found, Unsure) and found.leaning and type(found.leaning) in enough:
        found = found.leaning
    if isinstance(found, Unsure):
        doubt = ProductDoubt(description=description, candidates=tuple(found.ids))
        raise Abstain(f"it is not certain which product {description!r} means", doubt)
    return await shop.products(ids_of(found))


def which_product(products: Sequence[Product], evidence: Sequence[str]) -> Decision:
    """Ask which product is meant, naming and citing every candidate."""
    listed = "; ".join(f"{product.sku} ({product.name})" for product in products)
    return Decision(
        outcome=Outcome.CLARIFY,
        message=f"Which product do you mean: {listed}?" if products else "No product fits. Which one do you mean?",
        evidence=(*evidence, *(product.path for product in products)),
        rule="The request does not identify exactly one product.",
    )


async def find_sku(request: FindSku, shop: Shop) -> Decision:
    """The SKU, if exactly one product fits."""
    products, guide = await matching(shop, request.product, enough=(One,)), policy.cite(shop, "catalogue")
    if len(products) != 1:
        return which_product(products, guide)
    return answered(request.format.fill(products[0].sku), "Exactly one product fits.", guide, products)


async def product_exists(request: ProductExists, shop: Shop) -> Decision:
    """Yes, citing what fits; or no, citing a near miss only when the request asks what was checked."""
    products, guide = await matching(shop, request.product, enough=(NoMatch,)), policy.cite(shop, "catalogue")
    message = shop.yes_no(bool(products), request.format)
    rule = "The catalogue has such a product." if products else "No product fits the whole description."
    if request.name_sku:
        found = await shop.resolve(request.product)
        products = await shop.products([found.checked]) if isinstance(found, NoMatch) and found.checked else products
        message = " ".join([message, *(product.sku for product in products)])
    return answered(request.format.fill(message), rule, guide, products)


async def price_count(request: PriceCount, shop: Shop) -> Decision:
    """How many of the described products are under the limit, citing just those."""
    products, guide = await matching(shop, request.product), policy.cite(shop, "catalogue")
    cheap = [product for product in products if product.price_cents < request.limit_cents + request.inclusive]
    rule = f"{len(cheap)} of the {len(products)} described products are within {request.limit_cents} cents."
    return answered(request.format.fill(len(cheap)), rule, guide, cheap)


async def catalogue_count(request: CatalogueCount, shop: Shop) -> Decision:
    """How many products a kind has, under today's reporting addendum."""
    kinds, notes = await asyncio.gather(shop.catalogue.kinds(), addenda(shop))
    kind = resolve_name(request.product_kind, kinds)
    if not isinstance(kind, One):
        raise Abstain(f"{request.product_kind!r} does not name exactly one kind of product")
    products, applied = await shop.catalogue.of_kind(kind.id), []
    for note in [] if request.ignore_updates else notes:
        if isinstance(note.terms, CountScope) and note.terms.kind_id == kind.id:
            products = await _within(shop, note.terms, products)
            applied.append(note.path)
    rule = f"Products of the kind {kind.id}" + (f", as {applied[0]} counts them." if applied else ".")
    return answered(request.format.fill(len(products)), rule, applied, [])


def answered(message: str, rule: str, evidence: Sequence[str], products: Sequence[Product]) -> Decision:
    """An OK that rests on some documents or records, and on these products."""
    paths = (*evidence, *(product.path for product in products))
    return Decision(outcome=Outcome.OK, message=message, evidence=paths, rule=rule)


async def _within(shop: Shop, scope: CountScope, products: list[Product]) -> list[Product]:
    products = [product for product in products if product.family_id not in scope.held_families]
    if scope.city is None:
        return products
    stores = [store for store in await shop.stores_in(scope.city) if store.is_open]
    stocks = await asyncio.gather(*(shop.stock(store.id, (p.sku for p in products)) for store in stores))
    return [product for product in products if any(stock[product.sku].today for stock in stocks)]
