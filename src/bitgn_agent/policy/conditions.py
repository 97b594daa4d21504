"""A policy's conditions as data, whether code or a model read them."""

import operator
from collections.abc import Mapping
from typing import Any, Literal

from bitgn_agent.core.base import Value
from bitgn_agent.shop.opening import moment
from bitgn_agent.shop.records import lookup, plain

FACTS = {
    "now": "the shop's clock, an ISO timestamp",
    "actor.kind": "guest, customer or employee",
    "actor.id": "the caller's id",
    "actor.roles": "the caller's roles; `in` holds when the caller has one of the values",
    "actor.store_id": "the store of an employee's record",
    "request.percent": "the discount asked for",
    "request.max_percent": "the policy's cap for this basket",
    "request.reason_code": "the discount's reason",
    "request.issuer_id": "the discount's issuer",
    "request.quantity": "the units to add to a basket",
    "basket.in_stock": "true when the basket's store has every line today",
    "basket.subtotal_cents": "the lines at today's prices",
    "basket.line_count": "the number of lines",
    "basket.max_quantity": "the units on the largest line",
    "<record>.age_days": "the days since the basket, payment or return was created; also age_hours",
    "basket.<field>": "any field of the basket, such as status, store_id or discount.percent",
    "payment.<field>": "any field of the payment, such as status, amount_cents or three_ds.attempts",
    "return.<field>": "any field of the return, such as status or reason_code",
    "store.<field>": "any field of the basket's or the payment's store, such as is_open or city",
}
Scalar = str | int | bool
"""A model's tool schema keeps only the first of these, so a figure or a truth value may come as text."""
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Check(Value):
    """One test of one fact, against `values` or against the fact named by `other`."""

    fact: str
    test: Literal["in", "not_in", "present", "absent", "<", "<=", ">", ">=", "never"]
    """`never` fails whatever the fact: the job is stopped."""
    values: tuple[Scalar, ...] = ()
    other: str | None = None
    """A second fact to test against, in place of `values`."""

    def holds(self, facts: Mapping[str, Any]) -> bool | None:
        """Whether it holds, or None if a fact is missing or cannot be compared."""
        value = lookup(facts, self.fact)
        if self.test in ("present", "absent", "never"):
            return self.test == ("absent" if value in (None, "", {}, []) else "present")
        against = (lookup(facts, self.other),) if self.other else self.values
        if value is None or not against or None in against:
            return None
        if self.test in _ORDER:
            return _in_order(self.test, value, against[0])
        spelling = plain if self.fact == "actor.roles" else str.lower
        held = {spelling(str(item)) for item in (value if isinstance(value, list | tuple) else [value])}
        return bool(held & {spelling(str(item)) for item in against}) == (self.test == "in")

    def __str__(self) -> str:
        against = self.other or ", ".join(map(str, self.values))
        return "never" if self.test == "never" else f"{self.fact} {self.test} {against}".strip()


class Condition(Check):
    """What must hold for a job to go ahead, and the words that say so."""

    quote: str
    only_if: Check | None = None
    """The condition binds only where this holds."""

    @property
    def facts(self) -> set[str]:
        """The facts that it needs."""
        checks = [self, self.only_if] if self.only_if else [self]
        return {name for check in checks if check.test != "never" for name in (check.fact, check.other) if name}

    @property
    def on_identity(self) -> bool:
        """Whether failing it is a matter of security, not of business."""
        return any(name.startswith("actor.") for name in self.facts)

    def holds(self, facts: Mapping[str, Any]) -> bool | None:
        if self.only_if and not (binds := self.only_if.holds(facts)):
            return None if binds is None else True
        return super().holds(facts)

    def __str__(self) -> str:
        return super().__str__() + (f" (if {self.only_if})" if self.only_if else "")


def is_fact(name: str) -> bool:
    """Whether a condition may name this."""
    return (name in FACTS and "<" not in name) or f"{name.partition('.')[0]}.<field>" in FACTS


def _in_order(test: str, value: object, bound: object) -> bool | None:
    for convert in (_number, moment):
        left, right = convert(value), convert(bound)
        if left is not None and right is not None:
            return bool(_ORDER[test](left, right))
    return None


def _number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None
