"""Questions about the catalogue and about single records."""

import json

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.descriptions import one_product, two_products
from bitgn_agent.arena.tasks.registry import CLARIFY, OK, task
from bitgn_agent.arena.world import World, euros

_NOT_SOLD = ("Zembra ZX4 tile cutter", "Pendrix 200 amp stick welder", "petrol Quorra log splitter")


def _printed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@task("sku_lookup.find", one=1, two=1)
def find_sku(w: World, branch: str) -> Expect:
    """Name a described product's SKU, or ask which of two is meant."""
    w.as_anyone()
    if branch == "one":
        product, said = one_product(w)
        w.say(product=said)
        return Expect(OK, equals=product.id, cite=[product.path], exact=w.root("product"))
    pair, said = two_products(w)
    w.say(product=said)
    return Expect(CLARIFY, contains=[p.id for p in pair], cite=[p.path for p in pair], exact=w.root("product"))


@task("product_exists.ask", plain=3, true_claim=1, false_claim=3, not_sold=1)
def exists(w: World, branch: str) -> Expect:
    """Say whether a product exists. A false claim is true of a sibling."""
    w.as_anyone()
    product, said = one_product(w)
    own = product["properties"]
    siblings = [p for p in w.products if p["family_id"] == product["family_id"]]
    others = [(key, value) for p in siblings for key, value in p["properties"].items() if value != own[key]]
    key, value = w.rng.choice(others if branch == "false_claim" else list(own.items()))
    claim = f" and has {key.replace('_', ' ')} {_printed(value)}" if branch.endswith("claim") else ""
    w.say(product=w.rng.choice(_NOT_SOLD) if branch == "not_sold" else said + claim)
    if branch in ("plain", "true_claim"):
        return Expect(OK, equals=w.yes, cite=[product.path], exact=w.root("product"))
    return Expect(OK, equals=w.no, exact=w.root("product"))


@task("price_count.below", none=1, one=4, both=1)
def count_below(w: World, branch: str) -> Expect:
    """Count the described products that cost less than a limit."""
    w.as_anyone()
    pair, said = two_products(w)
    pair.sort(key=lambda product: product["price_cents"])
    count = ("none", "one", "both").index(branch)
    prices = [pair[0]["price_cents"] - 300, *(p["price_cents"] for p in pair), pair[1]["price_cents"] + 300]
    w.say(product=said, price=euros(w.rng.randrange(prices[count] + 1, prices[count + 1])))
    return Expect(OK, equals=str(count), cite=[p.path for p in pair[:count]], exact=w.root("product"))


@task("record_field.product", by_sku=2, by_description=2)
def product_field(w: World, branch: str) -> Expect:
    """Read one field of a product."""
    w.as_anyone()
    product, said = one_product(w)
    fields = {key: product[key] for key in ("brand", "category_id", "kind_id", "family_id", "price_cents")}
    fields |= {f"properties.{key}": value for key, value in product["properties"].items()}
    key = w.rng.choice(list(fields))
    w.say(product=product.id if branch == "by_sku" else said, field=key)
    return Expect(OK, equals=_printed(fields[key]), cite=[product.path], exact=w.root("product"))


@task("record_field.store", store=2)
@task("record_field.store_open", store_open=1)
def store_field(w: World, branch: str) -> Expect:
    """Read one field of a store."""
    w.as_anyone()
    store = w.rng.choice(w.stores)
    key = "is_open" if branch == "store_open" else w.rng.choice(["postal_code", "city", "country_code"])
    w.say(store=w.nickname(store), field=key)
    return Expect(OK, equals=_printed(store[key]), cite=[store.path], exact=w.root("store"))
