"""A receipt in any layout. SKUs mark the items; a reading stands only if its lines add up to a printed sum."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop.scans.figures import Figures, money, read_figures
from bitgn_agent.shop.scans.skus import Printed, SkuIndex
from bitgn_agent.shop.scans.text import Line, read_lines, says
from bitgn_agent.shop.tables import broken

MAX_ITEMS = 200
MAX_CODES = 1_000
MAX_CANDIDATES = 30
MAX_AMOUNTS = 12
"""Of one item."""
REACH = 6
"""The sum is among so many lines with amounts after the last SKU."""


@dataclass(frozen=True, slots=True)
class Item:
    """One purchase on a receipt, before the catalogue has settled which product it is."""

    line: int
    sku: Printed
    total: int
    quantities: tuple[int, ...]
    """More than one where the line reads in several ways."""
    proven: bool
    """A printed unit price times the quantity makes the total."""


@dataclass(frozen=True, slots=True)
class Receipt:
    """A receipt whose arithmetic holds."""

    path: str
    heading: Sequence[Line]
    footing: Sequence[Line]
    items: Sequence[Item]
    net: int | None
    """The sum without tax, or None if the receipt doesn't show whether its prices include tax."""


def read_receipt(text: str, path: str, skus: Iterable[str]) -> Receipt:
    """Read a scan, given the catalogue's SKUs. Raises Abstain with the line and the cause."""
    lines, index = read_lines(text, path), SkuIndex(skus)
    marks: dict[int, Printed] = {}
    for at, line in enumerate(lines):
        if printed := index.find(line.text):
            marks[at] = printed
            if len(printed.candidates) > MAX_CANDIDATES:
                raise broken(path, line.number, f"{printed.text} could be any of more than {MAX_CANDIDATES} SKUs")
        if len(marks) > MAX_ITEMS or index.searches > MAX_CODES:
            raise broken(
                path, line.number, f"the limit is {MAX_ITEMS} items and {MAX_CODES:,} words that look like codes"
            )
    if not marks:
        raise Abstain(f"{path} names no SKU of the catalogue on any of its {len(lines)} lines.")
    return _Page(path, list(map(read_figures, lines)), marks).receipt()


class _Page:
    """Tries each way of cutting a scan into items, since a price may stand before its SKU, after it, or both."""

    def __init__(self, path: str, rows: Sequence[Figures], marks: dict[int, Printed]) -> None:
        self.path, self.rows, self.marks = path, rows, marks
        self.priced = [bool(row.amounts) and not row.is_tax for row in rows]
        self.rates = sorted({rate for row in rows for rate in row.rates if rate})[:MAX_AMOUNTS]

    def receipt(self) -> Receipt:
        failures: list[tuple[int, Abstain]] = []
        for end in self._sums():
            for bounds in self._cuts(end):
                items, faults = self._items(bounds)
                try:
                    if not faults:
                        return self._checked(items, end)
                except Abstain as fault:
                    faults = [fault]
                failures.append((len(items), faults[0]))
        if failures:
            raise max(failures, key=lambda failure: failure[0])[1]  # the cut that read most items knows best
        raise broken(self.path, self.rows[-1].line.number, "the receipt ends without a subtotal")

    def _sums(self) -> Iterator[int]:
        """The lines that may hold the sum of the items: by their label, or because tax is reckoned from them."""
        after = [at for at in range(max(self.marks) + 1, len(self.rows)) if self.priced[at]]
        for at in after[:REACH]:
            row = self.rows[at]
            labels = [says(row.line.text, kind) for kind in ("total", "net")]
            if any(labels) or self._is_taxed(row.amounts[-1], at):
                yield at
            if all(labels):
                return  # no item comes after a subtotal

    def _cuts(self, end: int) -> Iterator[list[int]]:
        """Where each item starts, and the last one ends."""
        marks = list(self.marks)
        after = [0, *(mark + 1 for mark in marks)]
        prices = [
            [at for at in range(start, mark + 1) if self.priced[at]] for start, mark in zip(after, marks, strict=False)
        ]
        if not any(self.priced[after[-1] : end]):
            yield after
        yield [*marks, end]
        if all(prices):
            yield [*(before[-1] for before in prices), end]

    def _items(self, bounds: list[int]) -> tuple[list[Item], list[Abstain]]:
        items, faults = [], []
        for mark, (start, stop) in zip(self.marks, pairwise(bounds), strict=True):
            try:
                items.append(self._item(mark, start, stop))
            except Abstain as fault:
                faults.append(fault)
        return items, faults

    def _item(self, mark: int, start: int, stop: int) -> Item:
        sku, number = self.marks[mark], self.rows[mark].line.number
        priced = [at for at in range(start, stop) if self.priced[at]]
        if not priced:
            raise broken(self.path, number, f"{sku.text} has no price")
        amounts = [cents for at in priced for cents in self.rows[at].amounts]
        first = self.rows[priced[0]].line.number
        if min(amounts) <= 0 or len(amounts) > MAX_AMOUNTS:
            raise broken(self.path, first, f"the amounts of {sku.text} are not those of a plain purchase")
        near = [self.rows[at] for at in range(max(priced[0] - 2, 0), stop) if at >= start or not self.priced[at]]
        if len(amounts) == 1:
            told = [q for row in near if row.amounts or row is self.rows[mark] for q in row.quantities]
            if quantities := [q for q in told or [1] if amounts[0] % q == 0]:
                return Item(number, sku, amounts[0], tuple(dict.fromkeys(quantities)), proven=False)
        counts = {count for row in near for count in row.counts}
        proofs = {(total, total // unit) for unit, total in permutations(amounts, 2) if total / unit in counts}
        if not proofs:
            shown = ", ".join(map(money, amounts))
            raise broken(self.path, first, f"quantity times unit price does not make the total of {sku.text} ({shown})")
        total = max(proofs)[0]
        return Item(number, sku, total, tuple(sorted(q for cents, q in proofs if cents == total)), proven=True)

    def _checked(self, items: list[Item], end: int) -> Receipt:
        row, total = self.rows[end], sum(item.total for item in items)
        if total not in row.amounts:
            found = f"the {len(items)} items with a SKU of the catalogue add up to {money(total)}"
            raise broken(self.path, row.line.number, f"{found}, but the receipt says {money(row.amounts[-1])}")
        lines = [row.line for row in self.rows]
        top = min(min(self.marks), self.priced.index(True))
        return Receipt(self.path, lines[:top], lines[end:], items, self._net(total, end))

    def _is_taxed(self, cents: int, end: int) -> bool:
        """Whether a later line shows this amount with tax on top."""
        return any(self._printed(cents * (1 + rate / 100), end) for rate in self.rates)

    def _printed(self, cents: float, end: int) -> int | None:
        """The amount of the footing that this is, allowing for tax rounded item by item."""
        amounts = (amount for row in self.rows[end:] for amount in row.amounts)
        return next((amount for amount in amounts if abs(amount - cents) <= (len(self.marks) + 1) / 2), None)

    def _net(self, total: int, end: int) -> int | None:
        if self._is_taxed(total, end):
            return total
        for rate in self.rates:
            if tax := self._printed(total * rate / (100 + rate), end):
                return total - tax
        return total if says(self.rows[end].line.text, "net") else None
