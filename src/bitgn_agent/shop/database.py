"""The second way to reach products and stock: SQL, for a catalogue too large to read file by file."""

from collections.abc import Sequence
from typing import Any

from bitgn_agent.core.request import Kind
from bitgn_agent.shop.catalogue import product_of, truth, whole_number
from bitgn_agent.shop.files import Files, parse_record
from bitgn_agent.shop.records import Named, Product, Record, Stock
from bitgn_agent.shop.sql import Row, Sql, Table, one_of, quoted

# Our name for a column, and a pattern for `table.column`.
_PRODUCT = {"sku": r"sku$", "name": r"name$", "brand": r"brand\w*$", "price_cents": r"cents$"}
_PRODUCT_EXTRAS = {
    "path": r"path$", "model": r"model\w*$", "family_id": r"family_id$", "kind_id": r"kind_id$",
    "category_id": r"category_id$", "properties": r"(properties|attributes)(_json)?$",
    "fulfillment_type": r"fulfill?ment_type$",
}  # fmt: skip
_KIND = {"id": r"kinds?\.(\w*kind_)?id$", "name": r"name$"}
_STOCK = {"sku": r"sku$", "store": r"(store|branch)_id$", "today": r"\.\w*available\w*$"}
_STOCK_EXTRAS = {"on_hand": r"on_hand\w*$", "incoming": r"\.incoming\w*$", "days": r"arrival\w*$"}
_PAYMENT = {
    "id": r"\.(payment_)?id$", "basket_archived": r"\.\w*archived\w*$", "customer_id": r"customer_id$",
    "amount_cents": r"amount_cents$", "created_at": r"created_at$",
}  # fmt: skip
_PAYMENT_EXTRAS = {
    "path": r"path$", "store_id": r"(store|branch)_id$", "status": r"\.(payment_)?status$", "currency": r"currency$",
    "payment_method_fingerprint": r"(method|card)_fingerprint$", "device_fingerprint": r"device_fingerprint$",
    "observed_lat": r"lat(itude)?$", "observed_lon": r"lon(gitude)?$",
}  # fmt: skip


class SqlCatalogue:
    """The Catalogue of a shop whose documents point to `/bin/sql`."""

    def __init__(self, files: Files, sql: Sql) -> None:
        self.files, self.sql = files, sql

    async def names(self, near: str) -> list[Named]:
        table = await self._products()
        occurs = [f"instr({quoted(near.lower())}, lower({table[c]}))" for c in ("brand", "model") if c in table.columns]
        products = await self._where(" and ".join(occurs)) or await self._where(occurs[0])
        return [Named(product.sku, product.name, product.path) for product in products]

    async def products(self, skus: Sequence[str]) -> list[Product]:
        table = await self._products()
        found = {
            p.sku.lower(): p for p in await self._where(f"lower({table['sku']}) in {one_of(map(str.lower, skus))}")
        }
        return [found[sku.lower()] for sku in skus if sku.lower() in found]

    async def family(self, family_id: str) -> list[Product]:
        return await self._having("family_id", family_id)

    async def kinds(self) -> list[Named]:
        table = await self.sql.table("product kinds", _KIND)
        return [Named(row["id"], row["name"], "") for row in await self.sql.rows(table.select())]

    async def of_kind(self, kind_id: str) -> list[Product]:
        return await self._having("kind_id", kind_id)

    async def stock(self, store_id: str, skus: Sequence[str]) -> dict[str, Stock]:
        table = await self.sql.table("stock", _STOCK, _STOCK_EXTRAS)
        if not skus:
            return {}
        where = f"{table['store']} = {quoted(store_id)} and {table['sku']} in {one_of(skus)}"
        found = {row["sku"]: _stock(row) for row in await self.sql.rows(table.select(where))}
        return {sku: found.get(sku, Stock()) for sku in skus}

    async def archived_payments(self) -> list[Record]:
        table = await self.sql.table("payments", _PAYMENT, _PAYMENT_EXTRAS)
        rows = await self.sql.rows(table.select(f"{table['basket_archived']} in (1, 'true')"))
        return [self._record("payment", row["id"], _payment(row)) for row in rows]

    async def _products(self) -> Table:
        return await self.sql.table("products", _PRODUCT, _PRODUCT_EXTRAS)

    async def _having(self, column: str, value: str) -> list[Product]:
        table = await self.sql.table(f"products with a {column}", _PRODUCT | {column: _PRODUCT_EXTRAS[column]})
        return await self._where(f"{table[column]} = {quoted(value)}")

    async def _where(self, condition: str) -> list[Product]:
        rows = await self.sql.rows((await self._products()).select(condition))
        data = [row | {"properties": parse_record(row["sku"], row.get("properties") or "{}")} for row in rows]
        return [product_of(self._record("product", str(row["sku"]), row)) for row in data]

    def _record(self, kind: Kind, id: str, data: dict[str, Any]) -> Record:
        located = self.files.layout.locate(id)
        path = data.get("path") or (located[1] if located else "")
        self.files.seen.add(path)
        return Record(kind, id, path, data)


def _stock(row: Row) -> Stock:
    numbers = {key: whole_number(row.get(key) or 0, f"`{key}` of {row['sku']}") for key in ("today", *_STOCK_EXTRAS)}
    on_hand = max(numbers["on_hand"], numbers["today"])
    incoming = ((numbers["days"], numbers["incoming"]),) if numbers["incoming"] and row.get("days") else ()
    return Stock(on_hand, on_hand - numbers["today"], incoming)


def _payment(row: Row) -> dict[str, Any]:
    places = {key: float(row[key]) for key in ("observed_lat", "observed_lon") if row.get(key)}
    amount = whole_number(row["amount_cents"], f"the amount of {row['id']}")
    return {**row, **places, "amount_cents": amount, "basket_archived": truth(row["basket_archived"])}
