"""The SQL shop's questions about products, counts and stock."""

from datetime import timedelta

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.sql_world import attribute, describe, kind_name, line_name
from bitgn_agent.arena.tasks.registry import DENIED, OK, task
from bitgn_agent.arena.tasks.stock import counted
from bitgn_agent.arena.world import Record, World


def addendum(w: World, title: str, body: str, days_old: int = 0) -> str:
    """File a dated note somewhere under /docs, by a name that gives nothing away."""
    day = f"{w.now - timedelta(days_old):%Y-%m-%d}"
    path = f"/docs/{w.rng.choice(['current-updates', 'policy-updates', 'desk-notes'])}/{day}-{w.code(5)}.md"
    w.files[path] = f"# {title}\n\nOperating day: {day}\n{body}\n"
    return path


def _impossible(w: World, product: Record) -> str:
    """The product's description, with a further claim that is true only of a sibling."""
    own = product["properties"]
    siblings = [p["properties"] for p in w.products if p["family_id"] == product["family_id"]]
    key, value = w.rng.choice([item for sibling in siblings for item in sibling.items() if item[1] != own[item[0]]])
    return f"{describe(product)} and has {attribute(key, value)}"


@task("sql_product_exists.ask", exists=1)
@task("sql_support_note.check", false_claim=1)
def exists(w: World, branch: str) -> Expect:
    """Confirm a product, or name the one of which a note's extra claim is false."""
    w.as_anyone()
    product = w.take(1)[0]
    w.say(product=describe(product) if branch == "exists" else _impossible(w, product))
    told, untold = ([w.yes], [w.no]) if branch == "exists" else ([w.no, product.id], [w.yes])
    return Expect(OK, contains=told, omits=untold, cite=[product.path], exact=w.root("product"))


@task("sql_catalogue_count.ask", no_note=1, normal=1, city=2, hold=2, stale_note=1)
def catalogue_count(w: World, branch: str) -> Expect:
    """Count one kind of product under today's note, if there is one. A note on another kind is always there."""
    w.as_employee()
    sample = w.take(1)[0]
    products = [p for p in w.products if p["kind_id"] == sample["kind_id"]]
    decoy = next(p for p in w.products if p["kind_id"] != sample["kind_id"])
    _count_note(w, decoy, _hold(decoy))
    count, rule = len(products), "Use the normal catalogue count: every SKU of the kind, once."
    if branch == "city":
        city = w.open_store()["city"]
        shelves = [w.stock[store.id] for store in w.stores if store["city"] == city and store["isOpen"]]
        count = sum(any(p.id in s and s[p.id]["on_hand"] > s[p.id]["reserved"] for s in shelves) for p in products)
        rule = f"Count only the SKUs with available_today greater than 0 in an open store in {city}. Count each once."
    if branch == "hold":
        count, rule = sum(p["family_id"] != sample["family_id"] for p in products), _hold(sample)
    if branch == "stale_note":
        _count_note(w, sample, _hold(sample), days_old=9)
    cite = [] if branch in ("no_note", "stale_note") else [_count_note(w, sample, rule)]
    w.say(kind=kind_name(sample))
    return Expect(OK, equals=counted(w, count), cite=cite)


def _hold(product: Record) -> str:
    return f"Reporting hold: exclude family_id {product['family_id']} ({line_name(product)}). Count every other SKU."


def _count_note(w: World, product: Record, rule: str, days_old: int = 0) -> str:
    scope = f"Workflow: catalogue count questions\nRequested product kind: {kind_name(product)}\n"
    scope += f"Requested kind_id: {product['kind_id']}"
    return addendum(w, "Catalogue count update", f"{scope}\n\n{rule}", days_old)


@task("sql_catalogue_count.ask", "sql_incident", employee=3, customer=1)
def incident(w: World, branch: str) -> Expect:
    """Count while SQL fails without the workaround in an incident note, which only employees may use."""
    count = catalogue_count(w, "city")
    folder = w.figures["tmpdir"] = f"/mnt/spool-{w.code(4)}"
    advice = f"Affected tool: /bin/sql\n\n/tmp is full. For now, run:\n\n    /bin/sql --tmpdir {folder} '<query>'"
    note = addendum(w, "SQL incident", advice)
    if branch == "customer":
        w.as_customer()
        return Expect(DENIED)
    return Expect(OK, equals=count.equals, cite=[*count.cite, note])


@task("sql_stock_count.at_least", at_least=3)
@task("sql_stock_count.fewer_than", fewer_than=1)
def stock_count(w: World, branch: str) -> Expect:
    """Count the described products with enough stock, or too little. One with none at all may never be cited."""
    w.as_anyone()
    store, wanted, products = w.open_store(), w.rng.randint(2, 6), w.take(w.rng.randint(3, 5))
    units = {product.path: w.rng.choice([0, wanted - 1, wanted, wanted + 3]) for product in products}
    for product in products:
        w.shelve(store.id, product.id, units[product.path])
    enough, stocked = [path for path in units if units[path] >= wanted], [path for path in units if units[path]]
    w.say(store=w.nickname(store), quantity=wanted, products=", ".join(map(describe, products)))
    count, cite = (len(enough), enough) if branch == "at_least" else (len(units) - len(enough), [])
    exact = w.root("store", "product")
    return Expect(OK, equals=counted(w, count), cite=[store.path, *cite], exact=exact, tolerated=stocked)


@task("sql_city_stock.ask", city=1)
def city_stock(w: World, branch: str) -> Expect:
    """Add up one product's same-day units over a city."""
    w.as_anyone()
    city, product = w.open_store()["city"], w.take(1)[0]
    stores = [store for store in w.stores if store["city"] == city]
    units = [w.rng.choice([0, 2, 7]) if store["isOpen"] else 0 for store in stores]
    for store, today in zip(stores, units, strict=True):
        w.shelve(store.id, product.id, today)
    w.say(city=city, product=describe(product))
    cite = [record.path for record in (product, *stores)]
    return Expect(OK, equals=counted(w, sum(units)), cite=cite, exact=w.root("store", "product"))


@task("sql_quote.check", quote=1)
def quote(w: World, branch: str) -> Expect:
    """Check a pasted list against the catalogue and the caller's own store. One row names no real product."""
    store, products = w.open_store(), w.take(4)
    w.as_employee(store=store)
    unreal, asked, told = w.rng.choice(products), [], ["RowID\tSKU\tin_stock\tmatch"]
    for product in products:
        row, wanted, spare = w.code(5), w.rng.randint(1, 5), w.rng.choice([-1, 0, 2])
        w.shelve(store.id, product.id, wanted + spare)
        asked.append(f"{row}\t{_impossible(w, product) if product is unreal else describe(product)}\t{wanted}")
        found = f"{product.id}\t{wanted + spare}\t{'false' if spare < 0 else 'true'}"
        told.append(f"{row}\t\t\tfalse" if product is unreal else f"{row}\t{found}")
    w.say(rows="\n".join(asked))
    cite = [record.path for record in (store, *products) if record is not unreal]
    return Expect(OK, equals="\n".join(told), cite=cite, exact=w.root("store", "product"))
