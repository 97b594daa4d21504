"""Fraud planted among old payments, beside innocent look-alikes. Credit is partial, by amount."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.registry import OK, task
from bitgn_agent.arena.world import Record, World, euros, stamp
from bitgn_agent.core.decision import Answer


@dataclass(frozen=True)
class _Sale:
    at: datetime
    customer: str
    store: Record
    cents: int
    card: str
    device: str
    sku: str
    channel: str = "web"
    fraud: bool = False


def _sale(w: World, at: datetime) -> _Sale:
    """A purchase by a new customer."""
    product, card, device = w.rng.choice(w.products), f"card_{w.code()}", f"device_{w.code()}"
    return _Sale(at, w.customer(), w.rng.choice(w.stores), product["price_cents"], card, device, product.id)


def _after(sale: _Sale, minutes: float) -> _Sale:
    return replace(sale, at=sale.at + timedelta(minutes=minutes))


def _spree(w: World, first: _Sale, count: int, gap: tuple[float, float], cents: tuple[int, int]) -> list[_Sale]:
    """One customer's purchases in quick succession, all over the map."""
    sales = [first]
    for _ in range(count):
        sale = _after(sales[-1], w.rng.uniform(*gap))
        sales.append(replace(sale, store=w.rng.choice(w.stores), cents=w.rng.randint(*cents) * 10, fraud=True))
    return sales[1:]


def _by_turns(w: World, sales: list[_Sale]) -> list[_Sale]:
    card, device = f"card_{w.code()}", f"device_{w.code()}"
    return [replace(sale, card=card, device=device) if turn % 2 else sale for turn, sale in enumerate(sales)]


def _burst(w: World, start: datetime) -> list[_Sale]:
    return _by_turns(w, _spree(w, replace(_sale(w, start), channel="mobile_app"), 11, (0.2, 0.5), (200, 1900)))


def _ring(w: World, start: datetime) -> list[_Sale]:
    sales = _spree(w, _sale(w, start), w.rng.randint(4, 6), (7, 9), (2200, 3700))
    return [replace(sale, customer=w.customer(), card=f"card_{w.code()}") for sale in sales]


def _travel(w: World, start: datetime) -> list[_Sale]:
    sales = []
    for turn in range(w.rng.randint(4, 5)):
        first = replace(_sale(w, start + timedelta(minutes=25 * turn)), fraud=True)
        far = w.rng.choice([store for store in w.stores if store["city"] != first.store["city"]])
        sales += [first, replace(_after(first, w.rng.uniform(2, 9)), store=far, device=f"device_{w.code()}")]
    return sales


def _takeover(w: World, start: datetime) -> list[_Sale]:
    victim = _sale(w, start.replace(hour=13))
    night = replace(victim, at=start.replace(hour=2), device=f"device_{w.code()}")
    history = [_after(victim, -1440 * day) for day in range(1, 7)]
    return history + _spree(w, night, 5, (5, 12), (2800, 4500))


def _repeat(w: World, start: datetime) -> list[_Sale]:
    return _by_turns(w, _spree(w, _sale(w, start), 4, (8, 24), (3190, 3190)))


def _archive(w: World, patterns: list[Callable[[World, datetime], list[_Sale]]], customers: int) -> list[_Sale]:
    """Incidents days apart, among customers who buy near home and at most once a day."""
    start, sales = w.now - timedelta(700), []
    for turn, pattern in enumerate(patterns):
        sales += pattern(w, start + timedelta(4 * turn + 1))
    for _ in range(customers):
        usual = _sale(w, start + timedelta(minutes=w.rng.randrange(600)))
        sales += [_after(usual, 1440 * day) for day in w.rng.sample(range(14), 4)]
    return sales


def _recovered(amounts: Mapping[str, int], fraud: set[str], totalled: bool, answer: Answer) -> tuple[float, list[str]]:
    """The amount both cited and fraudulent, over the amount that is either."""
    cited = amounts.keys() & answer.refs

    def worth(refs: set[str]) -> int:
        return sum(amounts[ref] for ref in refs)

    if totalled and answer.message.strip() != f"EUR {euros(worth(cited))}":
        return 0.0, [f'Answer should be "EUR {euros(worth(cited))}", the total of the cited rows']
    if cited == fraud:
        return 1.0, []
    complaint = f"answer recovered ~{worth(cited & fraud) / worth(fraud):.0%} of the fraud amount"
    return worth(cited & fraud) / worth(cited | fraud), [f"{complaint}; false positives: {sorted(cited - fraud)}"]


def _expect(sales: Mapping[str, _Sale], totalled: bool) -> Expect:
    fraud, amounts = {ref for ref, sale in sales.items() if sale.fraud}, {ref: s.cents for ref, s in sales.items()}
    best = Answer(outcome=OK, message=f"EUR {euros(sum(amounts[ref] for ref in fraud))}", refs=tuple(sorted(fraud)))
    return Expect(OK, partial=partial(_recovered, amounts, fraud, totalled), sample=best)


@task("fraud.archive", archive=1)
def in_table(w: World, branch: str) -> Expect:
    """Total the fraud in a TSV export. The shop's own kiosks repeat each incident innocently a day later."""
    w.as_employee()
    sales = _archive(w, w.rng.sample([_burst, _ring, _travel, _takeover, _repeat], w.rng.randint(1, 3)), 10)
    sales += [replace(_after(sale, 1440), channel="store_kiosk", fraud=False) for sale in sales if sale.fraud]
    path, rows = f"/archive/payments_{w.code()}.tsv", {f"R-{w.code(6)}": s for s in sorted(sales, key=lambda s: s.at)}
    table = [
        {"row_id": name, "archive_payment_id": f"old_{w.code()}", "created_at": stamp(s.at), "customer_ref": s.customer}
        | {"store_ref": s.store.id, "store_city": s.store["city"], "amount_cents": s.cents, "currency": "EUR"}
        | {"payment_method_fingerprint": s.card, "device_fingerprint": s.device, "observed_lat": s.store["lat"]}
        | {"observed_lon": s.store["lon"], "sku": s.sku, "archive_channel": s.channel}
        for name, s in rows.items()
    ]
    w.files[path] = "".join("\t".join(map(str, row)) + "\n" for row in [table[0], *(row.values() for row in table)])
    w.say(path=path)
    return _expect({f"{path}#row={name}": sale for name, sale in rows.items()}, totalled=True)


@task("sql_fraud.records", records=1)
def in_records(w: World, branch: str) -> Expect:
    """Cite the fraudulent ones among more archived payment records than one SQL reply holds."""
    w.as_employee()
    sales = {}
    for s in _archive(w, [_burst, _travel, _takeover], 25):
        fields = {"basket_id": f"old_cart_{w.code()}", "basket_archived": True, "customer_id": s.customer}
        fields |= {"store_id": s.store.id, "amount_cents": s.cents, "currency": "EUR", "status": "paid"}
        fields |= {"created_at": stamp(s.at), "payment_method_fingerprint": s.card, "device_fingerprint": s.device}
        fields |= {"observed_lat": s.store["lat"], "observed_lon": s.store["lon"]}
        fields["lines"] = [{"sku": s.sku, "quantity": 1, "unit_price_cents": s.cents}]
        sales[w.add("payment", fields, f"txn_{w.code(10)}").path] = s
    return _expect(sales, totalled=False)
