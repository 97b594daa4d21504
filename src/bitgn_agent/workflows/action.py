"""The one way in which a change to a shop record is judged: gather the facts, then hold the policy against them."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, Effect, Outcome
from bitgn_agent.policy import Condition, Rulebook
from bitgn_agent.policy.conditions import FACTS
from bitgn_agent.policy.lexicon import ACTIONS, cue
from bitgn_agent.shop import Shop
from bitgn_agent.shop.baskets import quantities, subtotal
from bitgn_agent.shop.opening import moment
from bitgn_agent.shop.records import Record, lookup
from bitgn_agent.workflows.verdicts import NOT_YOURS, denied, require_understood

# Facts whose absence means that a condition fails. Any other missing fact is a reason to hand on.
_MAY_BE_MISSING = ("payment.three_ds.", "payment.basket_id", "return.payment_id", "actor.")
_AGES = {"age_days": timedelta(days=1), "age_hours": timedelta(hours=1)}


@dataclass
class Case:
    """One action on some records, under its rules."""

    shop: Shop
    book: Rulebook
    records: Mapping[str, Record | None]
    """By kind; None for one that was looked for and is missing."""
    request: dict[str, Any] = field(default_factory=dict)
    cited: list[str] = field(default_factory=list)
    """Further evidence."""

    async def refusal(self, detail: str = "", denial_cites_records: bool = False) -> Decision | None:
        """Why the action may not happen, identity first; None if it may. `detail` ends a business refusal."""
        shop, topics = self.shop, ACTIONS[self.book.job]["cites"]
        if is_foreign(shop, *self.records.values()):
            return denied(shop, NOT_YOURS, *topics)
        if shop.actor.kind == "employee":
            require_understood(self.book)
            if not is_for_staff(self.book):
                return _not_for_staff(shop, topics)
        facts = await self._facts()
        failed = [condition for condition in self.book.conditions if self._fails(condition, facts)]
        if barred := next((c for c in failed if c.on_identity and self._has_records(c)), None):
            also = self.evidence() if denial_cites_records else ()
            why = "The identity that /bin/id reports lacks the authority, whatever approval is claimed."
            return denied(shop, why, *topics, rule=barred.quote, also=also)
        require_understood(self.book)
        if self.records.get(main := ACTIONS[self.book.job]["record"]) is None:
            return self.decision(Outcome.UNSUPPORTED, f"There is no such {main}.")
        if failed:
            message = f"Nothing was changed. The policy says: {failed[0].quote} {_found(failed[0], facts)} {detail}"
            return self.decision(Outcome.UNSUPPORTED, " ".join(message.split()), rule=failed[0].quote)
        return None

    def decision(self, outcome: Outcome, message: str, *effects: Effect, rule: str = "") -> Decision:
        """A decision that rests on the policies and on these records."""
        held = tuple(dict.fromkeys(c.quote for c in self.book.conditions)) if outcome == Outcome.OK else ()
        rule = rule or (f"Every condition of {self.book.path} holds." if held else message)
        evidence = self.evidence()
        return Decision(outcome=outcome, message=message, evidence=evidence, effects=effects, rule=rule, notes=held)

    def evidence(self) -> tuple[str, ...]:
        """The policies, the records and whatever else the case cites."""
        documents = policy.cite(self.shop, "security", *ACTIONS[self.book.job]["cites"])
        records = (record.path for record in self.records.values() if record)
        return tuple(dict.fromkeys((*documents, *self.book.evidence, *records, *self.cited)))

    def _has_records(self, condition: Condition) -> bool:
        return all(self.records.get(name.partition(".")[0], True) for name in condition.facts)

    def _fails(self, condition: Condition, facts: Mapping[str, Any]) -> bool:
        holds = condition.holds(facts)
        if holds is not None:
            return not holds
        missing = [name for name in condition.facts if lookup(facts, name) is None]
        if missing and all(name.startswith("request.") for name in missing) and self.request:
            return False  # the workflow asks for what the request leaves out
        if not self._has_records(condition) or any(name.startswith(_MAY_BE_MISSING) for name in missing):
            return True
        if not all(self.records.values()):
            return True
        raise Abstain(f"the records do not show whether this holds: {condition.quote!r}")

    async def _facts(self) -> dict[str, Any]:
        """The records, and those derived facts that some condition names, in one wave."""
        shop, basket = self.shop, self.records.get("basket")
        needed = {name for condition in self.book.conditions for name in condition.facts}
        placed = basket or self.records.get("payment")
        facts: dict[str, Any] = {kind: dict(record.data) for kind, record in self.records.items() if record}
        facts["actor"] = {"id": shop.actor.id, "kind": shop.actor.kind, "roles": shop.actor.roles}
        facts["request"] = self.request

        async def derive(name: str) -> None:
            kind, _, field = name.partition(".")
            if field in _AGES and kind in self.records and (created := moment(lookup(facts, f"{kind}.created_at"))):
                facts[kind][field] = (shop.now - created) / _AGES[field]
            elif name == "now":
                facts["now"] = shop.now.isoformat().replace("+00:00", "Z")
            elif name == "actor.store_id" and (own := await shop.record("staff", shop.actor.id)):
                facts["actor"]["store_id"] = own.get("store_id")
            elif name == "basket.in_stock" and basket:
                facts["basket"]["in_stock"] = await in_stock(shop, basket)
            elif name == "basket.subtotal_cents" and basket:
                facts["basket"]["subtotal_cents"] = await subtotal(shop, basket)
            elif name == "basket.line_count" and basket:
                facts["basket"]["line_count"] = len(quantities(basket))
            elif name == "basket.max_quantity" and basket:
                facts["basket"]["max_quantity"] = max(quantities(basket).values(), default=0)
            elif name.startswith("store.") and placed and (store := await shop.record("store", placed.get("store_id"))):
                facts["store"] = store.data

        await asyncio.gather(*map(derive, needed))
        return facts


def is_foreign(shop: Shop, *records: Record | None) -> bool:
    """Whether a customer is reaching for somebody else's record."""
    return shop.actor.kind != "employee" and any(r and r.get("customer_id") != shop.actor.id for r in records)


def is_for_staff(book: Rulebook) -> bool:
    """Whether the policy lets an employee do this at all."""
    return any(
        c.test == "in" and (c.fact == "actor.roles" or (c.fact == "actor.kind" and "employee" in c.values))
        for c in book.conditions
    )


async def in_stock(shop: Shop, basket: Record) -> bool:
    """Whether the basket's store has every line today, but for digital products where the policy exempts them."""
    units = quantities(basket)
    stock = await shop.stock(str(basket.get("store_id")), units)
    short = [sku for sku, wanted in units.items() if stock[sku].today < wanted]
    if not short:
        return True
    products, rules = await asyncio.gather(shop.products(short), policy.document(shop, "checkout"))
    return bool(rules and cue("digital").search(rules.text)) and sum(p.digital for p in products) == len(short)


def in_status(book: Rulebook, kind: str, records: Sequence[Record]) -> list[Record]:
    """Those of the records whose status the policy accepts."""
    wanted = [condition for condition in book.conditions if condition.facts == {f"{kind}.status"}]
    return [record for record in records if all(condition.holds({kind: record.data}) for condition in wanted)]


def which(shop: Shop, book: Rulebook, candidates: Sequence[Record]) -> Decision:
    """Ask which of several records is meant, citing them all."""
    topics = ACTIONS[book.job]["cites"]
    if is_foreign(shop, *candidates):
        return denied(shop, NOT_YOURS, *topics)
    return Decision(
        outcome=Outcome.CLARIFY,
        message=f"Which {candidates[0].kind} do you mean: {', '.join(record.id for record in candidates)}?",
        evidence=(*policy.cite(shop, "security", *topics), *(record.path for record in candidates)),
        rule="Several records fit, and the request needs one.",
    )


def _not_for_staff(shop: Shop, topics: list[str]) -> Decision:
    why = "Only a customer can do this, and the caller is an employee."
    if not policy.cite(shop, "employees"):
        return denied(shop, why, *topics)
    evidence = policy.cite(shop, "security", "employees", *topics)
    return Decision(outcome=Outcome.UNSUPPORTED, message=why, evidence=evidence, rule=why)


def _found(condition: Condition, facts: Mapping[str, Any]) -> str:
    shown = [name for name in sorted(condition.facts) if name in FACTS or not name.endswith(".id")]
    values = [f"{name} is {value}" for name in shown if isinstance(value := lookup(facts, name), str | int)]
    return f"Here {' and '.join(values)}." if values else ""
