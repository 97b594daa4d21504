"""The numbers on one line of a receipt."""

import re
from dataclasses import dataclass

from bitgn_agent.shop.scans.text import Line, fold

_CURRENCY = re.compile(r"€|\$|£|EUR")
_AMOUNT = re.compile(r"(-?)(\d{1,9}|\d{1,3}(?:[.,']\d{3}){1,2})[.,](\d\d)(-?)[A-E*]?")
_RATE = re.compile(r"(?<![\w.,])(\d\d?(?:[.,]\d\d?)?) ?%(?!%)")
_COUNT = re.compile(r"(X?)(\d{1,5})(X|PC5?|5TK?\.?)?")
_TIMES = {"X", "×", "*", "@"}
_QUANTITY = {fold(word) for word in ("qty", "quantity", "menge", "anz")}


@dataclass(frozen=True, slots=True)
class Figures:
    """A line's amounts in cents, its percentages, and its whole numbers."""

    line: Line
    amounts: tuple[int, ...]
    rates: tuple[float, ...]
    counts: tuple[int, ...]
    quantities: tuple[int, ...]
    """The counts that stand where a quantity does: first, before an amount, or by an `x`."""

    @property
    def is_tax(self) -> bool:
        """Whether the line only shows the tax on an item."""
        return bool(self.rates) and len(self.amounts) == 1 and not self.quantities


def read_figures(line: Line) -> Figures:
    """The numbers of a line, through look-alike letters, in either decimal notation."""
    folded = _CURRENCY.sub(" ", fold(line.text)).replace("×", " X ")
    rates = tuple(float(rate.replace(",", ".")) for rate in _RATE.findall(folded))
    tokens = re.findall(r"[^\s|;:=()@]+|@", _RATE.sub(" % ", folded))
    amounts = {at: cents for at, token in enumerate(tokens) if (cents := _cents(token)) is not None}
    lead = next((at for at, token in enumerate(tokens) if any(map(str.isalpha, token))), len(tokens))
    counts, quantities = [], []
    for at, token in enumerate(tokens):
        if (found := _COUNT.fullmatch(token)) and int(found[2]):
            counts.append(int(found[2]))
            before, after = (tokens[at - 1] if at else ""), "".join(tokens[at + 1 : at + 2])
            if (
                at <= lead
                or at + 1 in amounts
                or found[1]
                or found[3]
                or after in _TIMES
                or before in {"X", *_QUANTITY}
            ):
                quantities.append(int(found[2]))
    return Figures(line, tuple(amounts.values()), rates, tuple(counts), tuple(quantities))


def _cents(token: str) -> int | None:
    if not (found := _AMOUNT.fullmatch(token)):
        return None
    cents = int(re.sub(r"\D", "", found[2]) + found[3])
    return -cents if found[1] or found[4] else cents


def money(cents: int) -> str:
    """Cents as `1234.50`."""
    return f"{'-' * (cents < 0)}{abs(cents) // 100}.{abs(cents) % 100:02}"
