"""The shop's records, in one shape whichever way they were reached."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bitgn_agent.core.request import Kind


def plain(name: str) -> str:
    """A role or key without case and separators, so that `RoleRefundManager` and `refund_manager` compare equal."""
    return re.sub(r"[\W_]", "", re.sub(r"^Role(?=[A-Z])|^(?i:role)[_-]", "", name.strip())).lower()


def lookup(data: object, dotted: str) -> Any:
    """The value at a dotted key, however the record spells it (`is_open`, `isOpen`), or None."""
    for step in dotted.split("."):
        if not isinstance(data, Mapping):
            return None
        data = data[step] if step in data else next((v for k, v in data.items() if plain(k) == plain(step)), None)
    return data


@dataclass(frozen=True, slots=True)
class Actor:
    """The caller, as `/bin/id` reports them."""

    id: str
    kind: Literal["guest", "customer", "employee"]
    roles: tuple[str, ...] = ()

    def holds(self, role: str) -> bool:
        """Whether the caller has this role, in either spelling."""
        return plain(role) in map(plain, self.roles)


@dataclass(frozen=True, slots=True)
class Record:
    """One JSON record and the path to cite for it."""

    kind: Kind
    id: str
    path: str
    data: Mapping[str, Any]

    def get(self, dotted: str) -> Any:
        """A field's value, or None."""
        return lookup(self.data, dotted)


@dataclass(frozen=True, slots=True)
class Named:
    """A product or person by name alone: enough to shortlist without reading the record."""

    id: str
    name: str
    path: str


@dataclass(frozen=True, slots=True)
class Product:
    """A catalogue product."""

    sku: str
    name: str
    path: str = ""
    brand: str = ""
    family_id: str = ""
    kind_id: str = ""
    category_id: str = ""
    price_cents: int = 0
    properties: Mapping[str, Any] = field(default_factory=dict)
    digital: bool = False


@dataclass(frozen=True, slots=True)
class Store:
    """A branch, without its stock."""

    id: str
    name: str
    path: str = ""
    city: str = ""
    is_open: bool = True
    address: str = ""


@dataclass(frozen=True, slots=True)
class Stock:
    """One SKU at one store. A missing row is `Stock()`."""

    on_hand: int = 0
    reserved: int = 0
    incoming: tuple[tuple[int, int], ...] = ()
    """Pairs of days to arrival and quantity."""

    @property
    def today(self) -> int:
        """Same-day units."""
        return max(self.on_hand - self.reserved, 0)

    def due_within(self, days: int | None) -> int:
        """Incoming units that arrive within so many days, or at all."""
        return sum(quantity for due, quantity in self.incoming if days is None or due <= days)
