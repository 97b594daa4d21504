"""Products and stock, and the first of two ways to reach them: the records themselves."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop.files import Files
from bitgn_agent.shop.records import Named, Product, Record, Stock, lookup

_DIGITAL = ("2", "digital", "download")
"""Values of `fulfillment_type` for a product that no store stocks."""


class Catalogue(Protocol):
    """What a shop keeps either in its records or in a database."""

    async def names(self, near: str) -> list[Named]: ...

    async def products(self, skus: Sequence[str]) -> list[Product]: ...

    async def family(self, family_id: str) -> list[Product]: ...

    async def kinds(self) -> list[Named]: ...

    async def of_kind(self, kind_id: str) -> list[Product]: ...

    async def stock(self, store_id: str, skus: Sequence[str]) -> dict[str, Stock]: ...

    async def archived_payments(self) -> list[Record]: ...


def whole_number(value: object, what: str) -> int:
    """An integer, however it was stored, or an Abstain that names it."""
    text = str(value).strip().removesuffix(".0")
    if not (text.isascii() and text.removeprefix("-").isdigit() and len(text) < 19):
        raise Abstain(f"{what} is {str(value)[:40]!r}, not a whole number")
    return int(text)


def truth(value: object) -> bool:
    """A flag, as JSON or SQL spells it."""
    return str(value).strip().lower() in ("true", "1", "yes")


def rows_of(data: object, key: str, path: str) -> list[Mapping[str, Any]]:
    """A list of objects in a record, or an Abstain that names it."""
    rows = lookup(data, key)
    if not isinstance(rows, list) or not all(isinstance(row, Mapping) for row in rows):
        raise Abstain(f"{path} has no list of objects under `{key}`")
    return rows


def product_of(record: Record) -> Product:
    """A product from its record."""
    texts = {key: str(record.get(key) or "") for key in ("name", "brand", "family_id", "kind_id", "category_id")}
    properties = record.get("properties")
    return Product(
        sku=record.id,
        path=record.path,
        price_cents=whole_number(record.get("price_cents"), f"`price_cents` of {record.path}"),
        properties=properties if isinstance(properties, Mapping) else {},
        digital=str(record.get("fulfillment_type")).lower() in _DIGITAL,
        **texts,
    )


class FileCatalogue:
    """A catalogue of a few hundred records, with the stock inside each store's."""

    def __init__(self, files: Files) -> None:
        self.files = files

    async def names(self, near: str) -> list[Named]:
        return [Named(r.id, str(r.get("name")), r.path) for r in await self.files.heads("product", "name")]

    async def products(self, skus: Sequence[str]) -> list[Product]:
        return [product_of(record) for record in await self.files.records("product", skus)]

    async def family(self, family_id: str) -> list[Product]:
        return [product_of(record) for record in await self.files.where("product", "family_id", family_id)]

    async def kinds(self) -> list[Named]:
        ids = sorted({str(record.get("kind_id")) for record in await self.files.heads("product", "kind_id")})
        return [Named(id, id.replace("_", " ").replace("-", " ").removeprefix("kind "), "") for id in ids]

    async def of_kind(self, kind_id: str) -> list[Product]:
        return [product_of(record) for record in await self.files.where("product", "kind_id", kind_id)]

    async def stock(self, store_id: str, skus: Sequence[str]) -> dict[str, Stock]:
        store = await self.files.record("store", store_id)
        if store is None:
            raise Abstain(f"there is no record of the store {store_id}")
        rows = {str(lookup(row, "sku")): row for row in rows_of(store.data, "inventory", store.path)}
        return {sku: _stock(rows[sku], store.path) if sku in rows else Stock() for sku in skus}

    async def archived_payments(self) -> list[Record]:
        payments = await self.files.records("payment", self.files.layout.ids("payment"))
        return [p for p in payments if truth(p.get("basket_archived")) or truth(p.get("archived"))]


def _stock(row: Mapping[str, Any], path: str) -> Stock:
    def number(data: Mapping[str, Any], key: str) -> int:
        return whole_number(lookup(data, key), f"`{key}` of {lookup(row, 'sku')} in {path}")

    incoming = rows_of(row, "incoming", path) if lookup(row, "incoming") else []
    return Stock(
        on_hand=number(row, "on_hand"),
        reserved=number(row, "reserved") if lookup(row, "reserved") is not None else 0,
        incoming=tuple((number(due, "arrival_in_days"), number(due, "quantity")) for due in incoming),
    )
