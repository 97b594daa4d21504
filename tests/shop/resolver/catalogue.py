"""The invented catalogues in `catalogues/`, as records and labelled descriptions."""

import tomllib
from pathlib import Path

from bitgn_agent.shop.records import Named, Product
from bitgn_agent.shop.resolver import resolve_product, shortlist


class Catalogue:
    def __init__(self, products, asks=()):
        self.products = {product.sku: product for product in products}
        self.names = [Named(product.sku, product.name, "") for product in products]
        self.asks = dict(asks)

    def resolve(self, description, excluded=()):
        read = [self.products[sku] for sku in shortlist(description, self.names, excluded)]
        return resolve_product(description, read, self.names, excluded)


def load(name):
    families = tomllib.loads((Path(__file__).parent / "catalogues" / f"{name}.toml").read_text(encoding="utf-8"))
    products = [
        Product(
            sku=f"{code}-{variant}",
            name=title,
            brand=family["brand"],
            family_id=code,
            kind_id=family["kind"],
            price_cents=price,
            properties=family["shared"] | own,
            digital=family.get("digital", False),
        )
        for code, family in families.items()
        for variant, (title, price, own) in family["variants"].items()
    ]
    asks = {
        description: answer if answer == "?" else {f"{code}-{variant}" for variant in answer.split()}
        for code, family in families.items()
        for description, answer in family["asks"].items()
    }
    return Catalogue(products, asks)
