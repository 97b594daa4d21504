"""Scanned receipts, in three layouts: can the goods be bought again today, and at about the old price?"""

from typing import NamedTuple

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.ocr import scanned
from bitgn_agent.arena.tasks.registry import OK, task
from bitgn_agent.arena.world import Record, World, euros

_RULE = "-" * 48


class _Line(NamedTuple):
    sku: str
    name: str
    quantity: int
    unit: int

    @property
    def total(self) -> int:
        return self.quantity * self.unit


def _till(store: Record, lines: list[_Line], net: int) -> list[str]:
    page = [store["name"], f"{store['city']} branch", store["address_line_1"], _RULE, "Till 4  Date 2025-03-14", _RULE]
    for line in lines:
        page += [
            f"{line.name:23.23} {line.quantity:3} {euros(line.unit):>8} {euros(line.total):>9}",
            f"  SKU {line.sku}",
        ]
    return [*page, _RULE, f"Subtotal ex VAT    EUR {euros(net)}", f"TOTAL    EUR {euros(net + net // 5)}", "Call again"]


def _slip(store: Record, lines: list[_Line], net: int) -> list[str]:
    page = ["HANDWRITTEN SALES SLIP", f"Store : {store['name']}", f"Branch: {store['address_line_1']} {store['city']}"]
    page += ["Slip  : TH-kQ7wzRue    Date : 2025-03-14", _RULE]
    for number, line in enumerate(lines, 1):
        page.append(f"[{number}] {line.quantity:2}  {line.name:31.31} {euros(line.unit):>8} {euros(line.total):>9}")
        page += [f"        {line.name[31:]}", f"     SKU / clerk note: {line.sku}"]
    return [*page, _RULE, f"Manual subtotal    EUR {euros(net)}", f"Manual total    EUR {euros(net + net // 5)}"]


def _quittung(store: Record, lines: list[_Line], net: int) -> list[str]:
    def money(cents: int) -> str:
        return euros(cents).replace(".", ",")

    page = [store["name"].upper(), store["address_line_1"], store["city"], "", "QUITTUNG", "Kasse 2   14.03.2025"]
    for line in lines:
        page.append(f"{line.quantity:2} {line.name:22.22}.  {money(line.total):>9}")
        page += [f"   Einzelpreis EUR {money(line.unit):>14}"] * (line.quantity > 1)
        page.append(f"   Art.Nr. {line.sku if len(line.sku) <= 20 else line.sku[:19] + '.'}")
        page.append(f"   inkl. MwSt 20,00% {money(line.total // 5):>10}")
    return [*page, "", f"Total (exkl. MwSt)   EUR {money(net)}", f"Total (inkl. MwSt)   EUR {money(net + net // 5)}"]


def _upload(w: World, store: Record, lines: list[_Line], yes: bool) -> Expect:
    w.as_employee()
    page = w.rng.choice([_till, _slip, _quittung])(store, lines, sum(line.total for line in lines))
    path = f"{w.figures['upload_root']}/{w.code()}_receipt_ocr.txt"
    w.files[path] = scanned(w.rng, page, misread=0.06)
    w.say(path=path)
    cite = [path, store.path, *(w.product(line.sku).path for line in lines)]
    return Expect(OK, equals=w.yes if yes else w.no, cite=cite, exact=w.root("store", "product"))


def _bought(w: World, count: int, most: int) -> list[_Line]:
    return [_Line(p.id, p["name"], w.rng.randint(1, most), p["price_cents"]) for p in w.take(count)]


@task("receipt_stock.ask", available=1, short=1)
def receipt_stock(w: World, branch: str) -> Expect:
    """Is everything on the receipt in stock at its branch?"""
    store, lines = w.open_store(), _bought(w, w.rng.randint(2, 4), most=15)
    for line in lines:
        w.shelve(store.id, line.sku, line.quantity + w.rng.choice([0, 4]))
    if branch == "short":
        line = w.rng.choice(lines)
        w.starve(store.id, line.sku, line.quantity)
    return _upload(w, store, lines, yes=branch == "available")


@task("receipt_price.ask", within=1, beyond=1)
def receipt_price(w: World, branch: str) -> Expect:
    """Is today's subtotal within a tolerance of the receipt's?"""
    lines, tolerance = _bought(w, w.rng.randint(3, 5), most=3), w.rng.randint(1, 4)
    gap = w.rng.randint(0, tolerance * 70) if branch == "within" else tolerance * 100 + w.rng.randint(50, 200)
    lines[0] = lines[0]._replace(quantity=1, unit=lines[0].unit + w.rng.choice([gap, -gap]))
    w.rng.shuffle(lines)
    w.say(tolerance=tolerance)
    return _upload(w, w.open_store(), lines, yes=branch == "within")
