"""What a job is being done on."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Record, lookup
from bitgn_agent.shop.resolver import One


@dataclass(frozen=True)
class Occasion:
    """What a job is being done on, as far as it is known."""

    job: str
    records: Sequence[Record] = ()
    store: str = ""
    """The branch that a question names."""
    product: str = ""
    """The request's own words for a product."""
    listed: Sequence[str] = ()
    """The products that a count goes over."""
    family: str = ""
    folder: str = ""
    reason: str = ""
    reasons: Sequence[str] = ()
    """Every reason that the policy allows."""


async def with_links(shop: Shop, records: Sequence[Record]) -> list[Record]:
    """The records, and the payments that they point to."""
    linked = (str(record.get("payment_id")) for record in records if record.get("payment_id"))
    return [*records, *await shop.files.records("payment", linked)]


def skus_of(record: Record) -> list[object]:
    """What each line of a record gives as its SKU. A record without a list of lines has none."""
    lines = record.get("lines")
    return [lookup(line, "sku") for line in lines] if isinstance(lines, list) else []


async def skus_at_hand(shop: Shop, occasion: Occasion, records: Sequence[Record]) -> set[str] | None:
    """The products at hand, or None if one of the request's own is not certain."""
    skus = {str(sku) for record in records for sku in skus_of(record)}
    if occasion.family:
        skus |= {product.sku for product in await shop.catalogue.family(occasion.family)}
    found = await asyncio.gather(*map(shop.resolve, filter(None, (occasion.product, *occasion.listed))))
    certain = [each.id for each in found if isinstance(each, One)]
    return skus.union(certain) if len(certain) == len(found) else None


async def summary(shop: Shop, occasion: Occasion) -> tuple[str, ...]:
    """The occasion for a model, a line for each thing. A record's free text is left out, since anybody may write it."""
    records = await with_links(shop, occasion.records)
    own = await shop.files.records("staff", [shop.actor.id] if shop.actor.kind == "employee" else [])
    ids = {record.get("store_id") for record in (*records, *own)}
    stores = [store for store in await shop.stores() if store.id in ids] if ids else []
    products = await shop.products(sorted(await skus_at_hand(shop, occasion, records) or ()))
    lines = [
        f"now: {shop.now:%A %Y-%m-%d %H:%M} UTC",
        " ".join(("caller:", shop.actor.id, *(str(r.get("display_name")) for r in own), *shop.actor.roles)),
        *(f"{record.kind} {record.id}: {' '.join(_fields(record.data))}" for record in records),
        *(f"branch {store.id}: {store.name}, {store.city}" for store in stores),
        *(f"product {product.sku}: {product.name}, {product.price_cents} cents" for product in products),
    ]
    return tuple(dict.fromkeys(lines))


def _fields(data: Mapping[str, object]) -> Iterator[str]:
    for key, value in data.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from (f"{key}.{field}" for field in _fields(item))
            elif re.fullmatch(r"[\w.:+=-]{1,80}", field := f"{key}={item}"):
                yield field
