"""Questions about branches and their stock."""

from datetime import timedelta

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.descriptions import two_products
from bitgn_agent.arena.tasks.registry import OK, task
from bitgn_agent.arena.world import World
from bitgn_agent.core.decision import Write

AVAILABILITY = "/docs/availability-checks.md"
_FORMATS = ("%d", "<TOTAL:%d>", "[N=%d]", "found : %d")
# The situations that each stock test counts. `late` has stock coming, but a day after the window.
_COUNTED = {
    "at_least": {"enough"},
    "reserved": {"reserved"},
    "reached": {"coming"},
    "still_short": {"reserved", "late", "unlisted"},
}


def counted(w: World, count: int) -> str:
    """A count in a format that the wording's {format} then asks for."""
    w.say(format=w.rng.choice(_FORMATS))
    return w.slots["format"] % count


def exported(path: str, rows: list[list[object]], separator: str, cite: list[str]) -> Expect:
    """A report that is written to a path, which is also the answer."""
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    return Expect(OK, equals=path, cite=cite, changes={path: text}, effects=[Write(path=path, content=text)])


@task("stock_check.ask", enough=1, short=1)
def in_stock(w: World, branch: str) -> Expect:
    """Say whether a store has one of two products, when the other is ruled out by SKU and has the opposite answer."""
    w.as_anyone()
    (target, excluded), said = two_products(w)
    store, wanted = w.rng.choice(w.stores), w.rng.randint(2, 12)
    stocked, starved = (target, excluded) if branch == "enough" else (excluded, target)
    w.shelve(store.id, stocked.id, wanted + w.rng.choice([0, 3]))
    w.starve(store.id, starved.id, wanted)
    w.say(product=said, excluded=excluded.id, store=w.nickname(store), quantity=wanted)
    cite = [store.path, target.path] + ([] if w.figures["excluded_products"] else [excluded.path])
    return Expect(OK, equals=w.yes if branch == "enough" else w.no, cite=cite, exact=w.root("store", "product"))


@task("stock_count.at_least", at_least=3)
@task("stock_count.reserved", reserved=3)
@task("stock_count.reached", reached=2)
@task("stock_count.still_short", still_short=1)
def count_stock(w: World, branch: str) -> Expect:
    """Count the listed SKUs whose stock passes a test."""
    w.as_anyone()
    store, wanted, days, products = w.rng.choice(w.stores), w.rng.randint(2, 9), w.rng.randint(2, 5), w.take(6)
    rows = {
        "enough": (wanted, 2, []),
        "reserved": (wanted - 1, 1, []),
        "coming": (wanted - 2, 1, [0] * (days - 1) + [2]),
        "late": (wanted - 1, 0, [0] * days + [wanted]),
    }
    situations = w.rng.choices([*rows, "unlisted"], k=len(products))
    for product, situation in zip(products, situations, strict=True):
        w.stock[store.id].pop(product.id, None)
        if situation in rows:
            w.shelve(store.id, product.id, *rows[situation])
    w.say(store=w.nickname(store), quantity=wanted, days=days, skus=", ".join(p.id for p in products))
    answer = counted(w, sum(situation in _COUNTED[branch] for situation in situations))
    return Expect(OK, equals=answer, cite=[r.path for r in (store, *products)], exact=w.root("store", "product"))


@task("open_branches.list", city=1)
def open_branches(w: World, branch: str) -> Expect:
    """List the open branches in a store's city."""
    w.as_anyone()
    city = w.open_store()["city"]
    stores = [store for store in w.stores if store["city"] == city]
    w.say(store=w.nickname(w.rng.choice(stores)))
    names = sorted(store["name"] for store in stores if store["is_open"])
    return Expect(OK, equals="\n".join(names), cite=[store.path for store in stores], exact=w.root("store"))


@task("inventory_export.write", export=1)
def export(w: World, branch: str) -> Expect:
    """Write a family's stock at a store as CSV, a column a day."""
    w.as_employee()
    store, family = w.rng.choice(w.stores), w.take(1)[0]["family_id"]
    products = sorted((p for p in w.products if p["family_id"] == family), key=lambda product: product.id)
    header = ["SKU", *(f"{w.now + timedelta(day):%Y-%m-%d}" for day in range(w.rng.randint(4, 7)))]
    rows: list[list[object]] = [[*header]]
    unlisted = w.rng.choice(products)
    for product in products:
        today, *due = units = [0 if product is unlisted else w.rng.choice([0, 0, 2, 5, 11]) for _ in header[1:]]
        w.shelve(store.id, product.id, today, due=[*due, 9])
        rows.append([product.id, *units])
    del w.stock[store.id][unlisted.id]
    path = f"/exports/stock-{w.code()}.csv"
    w.say(path=path, store=w.nickname(store), family=family, columns=",".join(header))
    return exported(path, rows, ",", [AVAILABILITY, store.path, *(product.path for product in products)])
