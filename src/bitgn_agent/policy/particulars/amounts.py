"""How a notice could name payments and baskets by what they are worth."""

import re
from collections.abc import Sequence

from bitgn_agent.policy.particulars.names import NOTHING, Names, any_of
from bitgn_agent.policy.particulars.occasion import Occasion, skus_at_hand
from bitgn_agent.shop import Shop
from bitgn_agent.shop.baskets import subtotal
from bitgn_agent.shop.records import Record

_FIGURE = r"\d{1,7}(?:,\d{3}){0,2}"
_MONEY = rf"(?:(?:EUR|€) ?{_FIGURE}(?:\.00)?|{_FIGURE}(?:\.00)? (?:EUR|euros?)|\d{{1,9}} cents)\b(?![.,]\d)"
_THRESHOLD = re.compile(
    rf"\b(?<!no )(?<!not )(?:over|above|exceeding|more than|(?P<below>under|below|less than)) {_MONEY}"
    rf"|\b(?:of )?{_MONEY} or more\b",
    re.I,
)


async def amount_names(shop: Shop, occasion: Occasion, records: Sequence[Record], text: str) -> Names | None:
    """A threshold that our payment or basket passes names it, and any other names others."""
    thresholds = list(_THRESHOLD.finditer(text))
    sums = await _sums(shop, occasion, records) if thresholds else []
    others = {found[0] for found in thresholds if sums and _is_beyond(found, sums)}
    ours = any_of({found[0] for found in thresholds} - others)
    return Names("amount", ours, any_of(others) if others else "", ours if sums else NOTHING) if thresholds else None


async def _sums(shop: Shop, occasion: Occasion, records: Sequence[Record]) -> list[int]:
    """What a threshold might be held against, in cents: each total, and the price of each product."""
    payments = [record for record in records if record.kind == "payment"]
    priced = payments or [record for record in records if record.kind == "basket"]
    if occasion.product or not priced:
        return []
    totals = [payment.get("amount_cents") for payment in payments] or [await subtotal(shop, each) for each in priced]
    prices = [product.price_cents for product in await shop.products(await skus_at_hand(shop, occasion, priced) or ())]
    return [*totals, *prices] if all(isinstance(total, int) for total in totals) else []


def _is_beyond(threshold: re.Match[str], sums: Sequence[int]) -> bool:
    figure = int(re.findall(r"\d[\d,]*", threshold[0])[0].replace(",", ""))
    cents = figure * (1 if "cents" in threshold[0].lower() else 100)
    return min(sums) > cents if threshold["below"] else max(sums) < cents
