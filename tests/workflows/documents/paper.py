"""Prints receipts in many layouts, and scans them badly."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Sold:
    sku: str
    name: str
    quantity: int
    unit: int

    @property
    def total(self):
        return self.quantity * self.unit


def dot(cents):
    return f"{cents // 100}.{cents % 100:02}"


def comma(cents):
    return dot(cents).replace(".", ",")


def grouped(cents):
    return f"{cents // 100:,}.{cents % 100:02}"


def _german(n, s):
    unit = [f"   Einzelpreis EUR   {comma(s.unit)}"] if s.quantity > 1 else []
    sku = s.sku if len(s.sku) <= 20 else s.sku[:19] + "."
    head = f"{s.quantity:2} {s.name[:22]}.*  {comma(s.total)}"
    return [head, *unit, f"   Art.Nr. {sku}", f"   inkl. MwSt 20,00%   {comma(s.total // 5)}"]


LAYOUTS = {
    "slip": lambda n, s: [
        f"[{n}] {s.quantity:2}  {s.name[:31]}  {dot(s.unit)}  {dot(s.total)}",
        f"        {s.name[31:]}",
        f"     SKU / note: {s.sku}",
    ],
    "till": lambda n, s: [
        f"{s.name[:23]} {s.quantity:3}  {dot(s.unit)}  {dot(s.total)}",
        f"  SKU {s.sku}",
        s.name[23:],
    ],
    "german": _german,
    "table": lambda n, s: [f"{s.quantity:3} {s.sku} {s.name[:20]}  {dot(s.unit)}  {dot(s.total)}"],
    "reference": lambda n, s: [f"{s.quantity} {s.name[:28]}  {dot(s.total)}", f"  SKU/REF {s.sku} UNIT {dot(s.unit)}"],
    "code first": lambda n, s: [f"{s.sku} {s.name}", f"    {s.quantity} x €{grouped(s.unit)}   €{grouped(s.total)}"],
    "code between": lambda n, s: [f"{s.name[:25]}  {comma(s.total)} A", f"#{s.sku}", f"{s.quantity}x {comma(s.unit)}"],
    "form": lambda n, s: [
        f"Item {n}: {s.name}",
        f"Code:{s.sku}",
        f"Qty: {s.quantity}",
        f"Price: EUR {dot(s.unit)}",
        f"Line total: EUR {dot(s.total)}",
    ],
    "bars": lambda n, s: [f"| {n} | {s.sku} | {s.quantity} | {dot(s.unit)} | 20% | {dot(s.total)} |"],
    "no unit price": lambda n, s: [f"{s.quantity} x {s.name[:26]}   {dot(s.total)}", f"    ({s.sku})"],
}
MARKS = ["## scanline ##", "%%", "x x x ////", "__/--\\___", "| RECEIVED     |", "+--------------+", "/\\/\\"]
STAMPS = ["  ..............", "      SCANNED", "OCR REVIEW", "  ARCHIVE COPY"]
SWAPS = dict(zip("0O1I5S", "O0I1S5", strict=True))


def receipt(layout, sold, branch, street=""):
    net = sum(s.total for s in sold)
    amount, label = (comma, "Total (exkl. MwSt)") if layout == "german" else (dot, "Subtotal ex VAT")
    lines = [branch, street, "=" * 40, "Beleg FW-x7QbnRtu   24.04.2031   Time 09:41", "-" * 40]
    lines += [line for n, s in enumerate(sold, 1) for line in LAYOUTS[layout](n, s)]
    lines += ["-" * 40, f"{label}   EUR {amount(net)}", f"VAT 20%   EUR {amount(net // 5)}"]
    return "\n".join([*lines, f"TOTAL   EUR {amount(net + net // 5)}", "Card **** **** 4410", ""])


def scanned(text, seed, swaps=0.05, drops=0.02):
    rng, lines = random.Random(seed), []
    squeeze = rng.random() < 0.5
    for line in text.splitlines():
        line = "".join(c for c in line if not (c.isalpha() and rng.random() < drops))
        line = "".join(SWAPS.get(c, c) if rng.random() < swaps else c for c in line)
        line = line.upper() if rng.random() < 0.2 else line
        line = " ".join(line.split()) if squeeze else line
        if rng.random() < 0.15:
            line = rng.choice([f"{line}    {rng.choice(MARKS)}", f"{rng.choice(MARKS)}  {line}"])
        lines += [line, *([rng.choice(STAMPS)] if rng.random() < 0.15 else [])]
    return "\n".join(lines) + "\n"
