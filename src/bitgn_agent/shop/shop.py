"""One trial's read-only view of the shop."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.format import Format
from bitgn_agent.core.request import Kind
from bitgn_agent.core.workspace import Workspace
from bitgn_agent.shop import sql
from bitgn_agent.shop.catalogue import Catalogue, FileCatalogue, truth
from bitgn_agent.shop.database import SqlCatalogue
from bitgn_agent.shop.files import Files
from bitgn_agent.shop.layout import Layout
from bitgn_agent.shop.opening import look_around
from bitgn_agent.shop.records import Actor, Named, Product, Record, Stock, Store
from bitgn_agent.shop.resolver import Many, NoMatch, One, Resolution, resolve_product, resolve_store, shortlist


class Shop:
    """Every read is made once, so asking twice is free."""

    def __init__(self, workspace: Workspace, layout: Layout, actor: Actor, now: datetime | None) -> None:
        self.workspace, self.layout, self.actor, self._now = workspace, layout, actor, now
        self.files = Files(workspace, layout)
        self.sql = sql.Sql(workspace, self.files.memo)
        self.catalogue: Catalogue = (
            SqlCatalogue(self.files, self.sql) if _uses_sql(layout) else FileCatalogue(self.files)
        )
        self.seen = self.files.seen
        self.see(layout.spelt("/AGENTS.MD") or "/AGENTS.MD")
        self.settled_products: dict[str, tuple[str, ...]] = {}
        """A model's answers to ProductDoubts: the SKUs of each description."""
        self.settled_policy: dict[tuple[str, str], tuple[frozenset[str], Sequence[object]]] = {}
        """A model's answers to PolicyDoubts, kept by the policy package."""

    @classmethod
    async def open(cls, workspace: Workspace) -> "Shop":
        """Look around, in one wave."""
        return cls(workspace, *await look_around(workspace))

    @property
    def now(self) -> datetime:
        """The shop's clock, which has nothing to do with this machine's."""
        if self._now is None:
            raise Abstain("/bin/date gave no timestamp")
        return self._now

    def see(self, *paths: str) -> None:
        """Note files that were read past the Shop, so that they can be cited."""
        self.seen.update(paths)

    def forget(self) -> None:
        """Drop what was read, and stop the reads that are on their way."""
        self.files.memo.clear()

    async def refresh(self) -> None:
        """Look around again after a change, which may have made or removed files."""
        self.forget()
        self.layout = self.files.layout = (await look_around(self.workspace))[0]

    def yes_no(self, value: bool, format: Format) -> str:
        """The request's token for yes or no, or else the workspace's."""
        tokens = format.yes_no or self.layout.yes_no
        if tokens is None and re.search(r"yes\W{1,4}(or\W)?no", self.layout.agents_md, re.I):
            raise Abstain("AGENTS.MD has a rule on yes/no answers whose tokens could not be read")
        return (tokens or ("yes", "no"))[not value]

    async def text(self, path: str) -> str:
        """A whole file."""
        return await self.files.text(path)

    async def record(self, kind: Kind, id: str) -> Record | None:
        """The record with this id."""
        return await self.files.record(kind, id)

    async def where(self, kind: Kind, field: str, value: str) -> list[Record]:
        """The records whose text field equals a value."""
        return await self.files.where(kind, field, value)

    async def archived_payments(self) -> list[Record]:
        """The payments whose baskets have gone to the archive."""
        return await self.catalogue.archived_payments()

    async def stores(self) -> list[Store]:
        """Every branch."""
        heads = await self.files.heads("store", "name", "city", "is_open", "address_line_1")
        return [
            Store(
                r.id, r.get("name"), r.path, r.get("city") or "", truth(r.get("is_open")), r.get("address_line_1") or ""
            )
            for r in heads
        ]

    async def store_notes(self) -> str:
        """The README beside the store records, which may explain their nicknames."""
        path = self.layout.spelt(f"{self.layout.roots.get('store')}/README.md")
        return await self.text(path) if path else ""

    async def store(self, mention: str) -> Store:
        """The one branch that a request names."""
        stores = await self.stores()
        found = resolve_store(mention, stores, await self.store_notes())
        if not isinstance(found, One):
            raise Abstain(f"{mention!r} does not name exactly one store")
        return next(store for store in stores if store.id == found.id)

    async def stores_in(self, city: str) -> list[Store]:
        """Every branch of a city, open or not."""
        stores = [store for store in await self.stores() if store.city.casefold() == city.strip().casefold()]
        if not stores:
            raise Abstain(f"no store's record has the city {city!r}")
        return stores

    async def stock(self, store_id: str, skus: Iterable[str]) -> dict[str, Stock]:
        """The stock of some SKUs at one store."""
        return await self.catalogue.stock(store_id, list(skus))

    async def product_names(self, near: str) -> list[Named]:
        """A small catalogue whole; of a large one, the products whose brand and model occur in a text."""
        return await self.catalogue.names(near)

    async def products(self, skus: Iterable[str]) -> list[Product]:
        """The products that exist among these SKUs, in order."""
        return await self.catalogue.products(list(skus))

    async def resolve(self, description: str, excluded: Sequence[str] = ()) -> Resolution:
        """The products that a SKU or a description means."""
        if named := await self.products([description]) if self.layout.locate(description) else []:
            return One(named[0].sku)
        if description in self.settled_products:
            skus = tuple(sku for sku in self.settled_products[description] if sku not in excluded)
            return NoMatch() if not skus else One(skus[0]) if len(skus) == 1 else Many(skus)
        return await self.files.memo.get(
            ("resolve", description, *excluded), lambda: self._resolve(description, excluded)
        )

    async def _resolve(self, description: str, excluded: Sequence[str]) -> Resolution:
        names = await self.product_names(description)
        products = await self.products(shortlist(description, names, excluded))
        return resolve_product(description, products, names, excluded)


def _uses_sql(layout: Layout) -> bool:
    """A shop may list the tool and never point to it; then it is dead, and slow to say so."""
    return sql.TOOL in layout.tools and bool(re.search(r"\bsql(ite)?\b", layout.agents_md, re.I))
