"""One rule for fraud: payments that share a customer, device or card, lie close in time, and show a sign of misuse."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

LINKS = ("customer", "device", "card")
GAPS = (90, 45, 20)
"""Minutes of quiet that end a chain. A chain that is no incident is cut again at the next figure."""
PACE = 20
"""A chain is close in time when its mean gap is at most this many minutes for each row after the first."""
FAR_KM = 50
OUT_OF_STEP = 3
"""A gap so many times longer than all the others of its chain is out of step."""


@dataclass(frozen=True, slots=True)
class Payment:
    """What the rule needs of a payment. An empty customer, device or card links nothing."""

    ref: str
    at: datetime
    cents: int
    customer: str
    device: str
    card: str
    currency: str = ""
    city: str = ""
    position: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Incident:
    """A chain of payments, what links them, and why they are not ordinary trade."""

    link: str
    payments: Sequence[Payment]
    signs: Sequence[str]

    def __str__(self) -> str:
        first, span = self.payments[0], sum(_gaps(self.payments))
        return (
            f"{len(self.payments)} payments of {self.link} {getattr(first, self.link)} in {span:.0f} minutes "
            f"from {first.at:%Y-%m-%d %H:%M}: {'; '.join(self.signs)}"
        )


class _Habits:
    """How often each customer pays, and on which devices."""

    def __init__(self, payments: Sequence[Payment]) -> None:
        self._payments = Counter(p.customer for p in payments)
        self._uses = Counter((p.customer, p.device) for p in payments)

    def new_devices(self, chain: Sequence[Payment]) -> set[str]:
        """The devices that a customer with other payments uses in this chain only."""
        payments, uses = Counter(p.customer for p in chain), Counter((p.customer, p.device) for p in chain)
        return {
            device
            for (customer, device), count in uses.items()
            if device and count == self._uses[customer, device] and payments[customer] < self._payments[customer]
        }


def find_incidents(payments: Iterable[Payment], background: Iterable[Payment] = ()) -> list[Incident]:
    """The incidents among `payments`, oldest first. `background` only shows the customers' habits."""
    ordered = sorted(payments, key=lambda p: (p.at, p.ref))
    habits, marked, found = _Habits([*ordered, *background]), set[str](), []
    for link in LINKS:
        groups = defaultdict(list)
        for payment in ordered:
            if value := getattr(payment, link):
                groups[value].append(payment)
        for group in groups.values():
            for incident in _incidents(link, group, habits, GAPS):
                if not marked.issuperset(refs := [p.ref for p in incident.payments]):
                    marked.update(refs)
                    found.append(incident)
    return sorted(found, key=lambda incident: incident.payments[0].at)


def _incidents(link: str, group: Sequence[Payment], habits: _Habits, gaps: Sequence[int]) -> Iterator[Incident]:
    for chain in _chains(group, gaps[0]):
        core = _without_bystanders(chain, habits)
        if signs := _signs(core, habits):
            yield Incident(link, core, signs)
        elif gaps[1:]:
            yield from _incidents(link, chain, habits, gaps[1:])


def _gaps(chain: Sequence[Payment]) -> list[float]:
    return [(later.at - earlier.at).total_seconds() / 60 for earlier, later in pairwise(chain)]


def _chains(group: Sequence[Payment], limit: int) -> list[Sequence[Payment]]:
    cuts = [0, *(at for at, gap in enumerate(_gaps(group), 1) if gap > limit), len(group)]
    return [group[start:end] for start, end in pairwise(cuts) if end - start > 1]


def _distinct(chain: Sequence[Payment], field: str) -> int:
    return len({getattr(payment, field) for payment in chain} - {""})


def _without_bystanders(chain: Sequence[Payment], habits: _Habits) -> Sequence[Payment]:
    """A victim may happen to shop just before or after an incident."""
    if _distinct(chain, "customer") > 1:
        return chain
    new = habits.new_devices(chain)
    for _ in ("last", "first"):
        chain = (chain[:-1] if _ends_in_bystander(chain, new) else chain)[::-1]
    return chain


def _ends_in_bystander(chain: Sequence[Payment], new: set[str]) -> bool:
    """It is on a usual device while the rest are not, or it is out of step."""
    *rest, end = chain
    if len(rest) < 2 or end.cents == rest[-1].cents:
        return False
    *others, gap = map(abs, _gaps(chain))
    devices = {payment.device for payment in rest}
    if devices <= new:
        return end.device not in new
    return gap > max(OUT_OF_STEP * max(others), GAPS[1] if end.device in devices else GAPS[2])


def _signs(chain: Sequence[Payment], habits: _Habits) -> list[str]:
    """Why a chain is not one person shopping; empty if it may be."""
    gaps = _gaps(chain)
    pace = sum(gaps) / len(gaps)
    if pace > PACE * len(gaps):
        return []
    customers, cards, devices = (_distinct(chain, field) for field in ("customer", "card", "device"))
    travels = any(_far_apart(*pair) for pair in pairwise(chain))
    if len(chain) == 2:  # two payments meet by chance too often for any one sign to do
        return ["one card on two devices, far apart"] if travels and cards == 1 and devices == 2 else []
    signs = {
        f"{customers} customers": customers > 1,
        f"{cards} cards": cards > 1,
        "places too far apart for the time": travels,
        "a device new to the customer": {payment.device for payment in chain} <= habits.new_devices(chain),
        "the same amount each time": _distinct(chain, "cents") == 1,
        f"one every {pace:.1f} minutes": len(chain) > 3 and pace <= PACE,
    }
    return [sign for sign, shown in signs.items() if shown]


def _far_apart(one: Payment, other: Payment) -> bool:
    """Where the payer was seen counts before the store's city: anyone can order from a distant store."""
    if not (one.position and other.position):
        return bool(one.city and other.city) and one.city != other.city
    (lat, lon), (other_lat, other_lon) = one.position, other.position
    return 111 * math.hypot(lat - other_lat, (lon - other_lon) * math.cos(math.radians(lat))) >= FAR_KM
