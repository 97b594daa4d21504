"""The SQL shop: compact records, a catalogue too large to read file by file, and stock that only SQL shows."""

import json
import string
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product as combinations
from random import Random
from typing import Any

from bitgn_agent.arena.bundle import table
from bitgn_agent.arena.sql import Database
from bitgn_agent.arena.world import Record, World

_Row = tuple[Any, ...]
_UNITS = ("mm", "ml", "m", "w")
_NESTED = {
    "discount": ("percent", "reason_code", "issuer_id"),
    "three_ds": ("status", "failure_reason", "attempts", "max_attempts"),
}


class SqlWorld(World):
    """Shaped like BitGN's DEV benchmark."""

    name, indent = "sql", None

    def catalogue(self) -> Sequence[Record]:
        return _catalogue(self.folders["product"])

    def product_files(self) -> Mapping[str, str]:
        return _product_files(self.folders["product"])

    def add_store(self, branch: Mapping[str, Any], is_open: bool) -> Record:
        name = self.store_id(branch)
        fields = {"ID": name, "name": self.store_name(branch), "city": branch["city"], "isOpen": is_open}
        self.records["store"].append(
            Record(name, self.folders["store"], fields | {k: branch[k] for k in ("lat", "lon")})
        )
        return self.records["store"][-1]

    def customer(self) -> str:
        name, home = self.person(), self.rng.choice(self.stores)
        fields = {"display_name": name, "email": f"{name.lower().replace(' ', '.')}+shop@post.example"}
        return self.add(
            "customer", fields | {"city": home["city"], "home_lat": home["lat"], "home_lon": home["lon"]}
        ).id

    def nickname(self, store: Record) -> str:
        local = table("sql")["local_names"].get(store["name"].split()[-1])
        return f"the {local} {self.company} shop" if local and self.rng.random() < 0.5 else super().nickname(store)

    def spell_role(self, role: str) -> str:
        return role

    def link(self, basket_id: str, kind: str) -> dict[str, Any]:
        return {"basket_id": basket_id} | ({"basket_archived": False} if kind == "payment" else {})

    def publish_stock(self) -> Database:
        rows: dict[str, list[_Row]] = defaultdict(list, _product_rows(self.folders["product"]))
        for kind, records in self.records.items():
            for name, row in (found for record in records for found in _rows(kind, record)):
                rows[name].append(row)
        rows["stock"] = [_stock_row(store, row) for store, shelf in self.stock.items() for row in shelf.values()]
        tables = {}
        for name, spellings in table("sql")["tables"].items():
            title, *columns = spellings[self.figures["schema"]].split()
            tables[title] = (", ".join(map(_typed, columns)), rows[name])
        return Database(tables, self.figures["tmpdir"])


def kind_name(product: Record) -> str:
    """What a product is, such as "Floor Paint"."""
    return str(product["kind_id"]).replace("_", " ").title().removesuffix("s")


def line_name(product: Record) -> str:
    """The name of a product's family, with which its own name begins."""
    return f"{product['brand']} {product['series']} {product['model']} {kind_name(product)}"


def attribute(key: str, value: object) -> str:
    """A property in words, with the unit moved from its key to its value."""
    *words, last = key.split("_")
    return " ".join([*words, str(value), last] if last in _UNITS else [*words, last, str(value)])


def describe(product: Record) -> str:
    """A description that fits this product alone."""
    attributes = " and ".join(attribute(*item) for item in product["properties"].items())
    return f"the {kind_name(product)} from {product['brand']} in the {line_name(product)} line that has {attributes}"


def _typed(column: str) -> str:
    name, _, kind = column.partition(":")
    return f"{name} {kind or 'TEXT'}"


def _stock_row(store: str, row: Mapping[str, Any]) -> _Row:
    due = row.get("incoming", [{"quantity": 0, "arrival_in_days": None}])[0]
    return store, row["sku"], row["on_hand"], row["reserved"], row["on_hand"] - row["reserved"], *due.values()


def _rows(kind: str, record: Record) -> Iterator[tuple[str, _Row]]:
    """A record's rows, by table. Its own row holds its id, its path, and its flat fields in order."""
    flat = [value for value in record.values() if not isinstance(value, dict | list)][1:]
    if nested := {"basket": "discount", "payment": "three_ds"}.get(kind):
        flat += map(record.get(nested, {}).get, _NESTED[nested])
    if properties := record.get("properties"):
        flat.append(json.dumps(properties, separators=(",", ":")))
        for key, value in properties.items():
            yield "property", (record.id, key, str(value), None if isinstance(value, str) else value)
    yield kind, (record.id, record.path, *flat)
    yield from (("role", (record.id, role)) for role in record.get("roles", ()))
    yield from ((f"{kind}_line", (record.id, n, *line.values())) for n, line in enumerate(record.get("lines", ()), 1))


@cache
def _catalogue(folder: str) -> list[Record]:
    rng, facts, products = Random(0), table("sql"), []
    alphabet = string.ascii_uppercase + string.digits
    for kind in facts["kinds"]:
        choices = [
            dict(zip(kind["properties"], mix, strict=True)) for mix in combinations(*kind["properties"].values())
        ]
        for number in range(kind["families"]):
            family = {
                "category_id": kind["category"],
                "kind_id": kind["id"],
                "family_id": f"fam_{kind['id']}_{number:03}",
            }
            family |= {"brand": rng.choice(facts["brands"]), "series": rng.choice(facts["series"])}
            family["model"] = f"{number + 10}{rng.choice('KMRX')}-{''.join(rng.choices(alphabet, k=3))}"
            for properties in rng.sample(choices, rng.randint(4, 6)):
                sku = f"{kind['prefix']}-{''.join(rng.choices(alphabet, k=7))}"
                record = Record(sku, folder, {"sku": sku} | family)
                record["name"] = " ".join(map(str, [line_name(record), *properties.values()]))
                record |= {"price_cents": rng.randint(4, 120) * 100, "price_currency": "EUR", "properties": properties}
                products.append(record)
    return products


@cache
def _product_files(folder: str) -> dict[str, str]:
    return {product.path: json.dumps(product, separators=(",", ":")) for product in _catalogue(folder)}


@cache
def _product_rows(folder: str) -> dict[str, list[_Row]]:
    rows: dict[str, dict[_Row, None]] = defaultdict(dict)
    for p in _catalogue(folder):
        category, line = p["category_id"], line_name(p)
        for name, row in (
            ("category", (category, category.title(), "Home and trade")),
            ("kind", (p["kind_id"], category, kind_name(p))),
            ("family", (p["family_id"], category, p["kind_id"], p["brand"], p["series"], p["model"], line, "{}")),
            *_rows("product", p),
        ):
            rows[name][row] = None
    return {name: list(unique) for name, unique in rows.items()}
