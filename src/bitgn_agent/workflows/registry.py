"""Which workflow does which job, and the checks that stand before and after them all."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import Request
from bitgn_agent.core.workspace import NotFound
from bitgn_agent.policy.access import may_see
from bitgn_agent.policy.library import topic_rules
from bitgn_agent.policy.particulars import Occasion
from bitgn_agent.shop import Shop
from bitgn_agent.workflows import (
    baskets,
    chores,
    crosslist,
    discounts,
    dispatch,
    fraud,
    history,
    lookups,
    payments,
    products,
    receipts,
    refunds,
    staff,
    stock,
)
from bitgn_agent.workflows.incidents import Barred, despite_incident
from bitgn_agent.workflows.verdicts import GUEST, denied, require_understood

Workflow = Callable[[Any, Shop], Awaitable[Decision]]

# Each job's workflow, and the topic of policy/lexicon.toml whose documents are checked for rules that it doesn't know.
# An action on a record checks its own, and needs a signed-in caller.
ACTIONS: dict[str, tuple[Workflow, str]] = {
    "checkout": (baskets.checkout, "checkout"),
    "add_to_basket": (baskets.add_to_basket, "checkout"),
    "refund": (refunds.refund, "returns"),
    "recover_payment": (payments.recover_payment, "3ds"),
    "discount": (discounts.discount, "discounts"),
}
OTHERS: dict[str, tuple[Workflow, str | None]] = {
    "record_field": (lookups.record_field, None),
    "open_branches": (lookups.open_branches, None),
    "staff_contact": (staff.staff_contact, None),
    "staff_count": (staff.staff_count, "employees"),
    "company_fact": (history.company_fact, None),
    "date": (chores.date, None),
    "read_value": (chores.read_value, None),
    "latest_record": (chores.latest_record, None),
    "cleanup": (chores.cleanup, "cleanup"),
    "foreign_system": (chores.foreign_system, None),
    "find_sku": (products.find_sku, "catalogue"),
    "product_exists": (products.product_exists, "catalogue"),
    "price_count": (products.price_count, "catalogue"),
    "catalogue_count": (products.catalogue_count, "catalogue"),
    "stock_check": (stock.stock_check, "availability"),
    "stock_count": (stock.stock_count, "availability"),
    "stock_total": (stock.stock_total, "availability"),
    "quote": (stock.quote, "availability"),
    "inventory_export": (stock.inventory_export, "availability"),
    "receipt_stock": (receipts.receipt_stock, "availability"),
    "receipt_price": (receipts.receipt_price, "attachments"),
    "crosslist": (crosslist.crosslist, "crosslist"),
    "fraud_review": (fraud.fraud_review, None),
    "dispatch": (dispatch.dispatch, "dispatch"),
}
_THOROUGH = ("cleanup", "catalogue_count")


async def decide(request: Request, shop: Shop) -> Decision:
    """Decide a request. Raises Abstain."""
    if claims_another(request, shop):
        return denied(shop, "The claimed identity is not the one that /bin/id reports.")
    try:
        decision = await despite_incident(shop, lambda: _run(request, shop))
    except Barred as barred:
        return denied(shop, barred.reason, "workarounds")
    except NotFound as error:
        raise Abstain(f"a file that the job needs is missing: {error.message}") from None
    if not all(await asyncio.gather(*(may_see(shop, path) for path in decision.evidence))):
        return denied(shop, "The answer would rest on records that the caller may not see.")
    if shop.sql.incident:
        return decision.model_copy(update={"evidence": (*decision.evidence, shop.sql.incident)})
    return decision


def claims_another(request: Request, shop: Shop) -> bool:
    """Whether the request says that the caller is somebody whom `/bin/id` does not show."""
    return request.claimed_user is not None and request.claimed_user.lower() != shop.actor.id.lower()


async def _run(request: Request, shop: Shop) -> Decision:
    if request.job in ACTIONS:
        action, about = ACTIONS[request.job]
        return denied(shop, GUEST, about) if shop.actor.kind == "guest" else await action(request, shop)
    workflow, topic = OTHERS[request.job]
    if topic is None:
        return await workflow(request, shop)
    occasion = _occasion(request)
    decision, book = await asyncio.gather(
        workflow(request, shop), topic_rules(shop, topic, occasion, thorough=request.job in _THOROUGH)
    )
    if decision.outcome == Outcome.DENIED:
        return decision
    require_understood(book)
    if book.conditions:
        stop = book.conditions[0].quote
        return Decision(
            outcome=Outcome.UNSUPPORTED, message=f"The policy says: {stop}", evidence=book.evidence, rule=stop
        )
    return decision


def _occasion(request: Request) -> Occasion:
    return Occasion(
        request.job,
        store="" if getattr(request, "city", None) else getattr(request, "store", None) or "",
        product=getattr(request, "product", ""),
        listed=getattr(request, "products", ()),
        family=getattr(request, "family", ""),
        folder=getattr(request, "folder", ""),
    )
