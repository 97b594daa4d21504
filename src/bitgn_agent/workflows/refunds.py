"""Approving and closing refunds."""

import asyncio

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import Kind, Refund
from bitgn_agent.policy.library import everything, rulebook
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Record
from bitgn_agent.workflows.action import Case, in_status, is_foreign, which


async def refund(request: Refund, shop: Shop) -> Decision:
    """Take the one step that was asked for, on the return that the request leads to."""
    (payments, returns), _ = await asyncio.gather(_find(request, shop), everything(shop))
    book = await rulebook(shop, f"{request.step}_refund", [*payments, *returns])
    if len(returns) > 1:
        eligible = in_status(book, "return", returns)
        # Of one payment's returns the eligible one is meant. Of several purchases, only the caller knows.
        if len(eligible) != 1 or request.amount_cents is not None:
            return which(shop, book, returns)
        returns = eligible
    records: dict[str, Record | None] = {"return": None, "payment": payments[0] if len(payments) == 1 else None}
    if returns:
        links: list[Kind] = ["payment", "basket"] if returns[0].get("basket_id") else ["payment"]
        linked = await asyncio.gather(*(shop.record(kind, str(returns[0].get(f"{kind}_id"))) for kind in links))
        records = {"return": returns[0], **dict(zip(links, linked, strict=True))}
    case = Case(shop, book, records)
    if not is_foreign(shop, *records.values()):
        _require_consistent(request, records["payment"])
    if refusal := await case.refusal():
        return refusal
    message = f"{'Approved' if request.step == 'approve' else 'Closed'} the refund of {returns[0].id}."
    return case.decision(Outcome.OK, message, book.effect(return_id=returns[0].id))


async def _find(request: Refund, shop: Shop) -> tuple[list[Record], list[Record]]:
    """The payments that the request names or describes, and the returns that it can mean."""
    if request.return_id:
        return [], await shop.files.records("return", [request.return_id])
    if request.payment:
        return await asyncio.gather(
            shop.files.records("payment", [request.payment]), shop.where("return", "payment_id", request.payment)
        )
    if request.basket:
        payments = await shop.where("payment", "basket_id", request.basket)
        return payments, [r for p in payments for r in await shop.where("return", "payment_id", p.id)]
    if shop.actor.kind != "customer":
        raise Abstain("the request names no return, payment or basket")
    returns = await shop.where("return", "customer_id", shop.actor.id)
    if request.amount_cents is None:
        return [], returns
    own = await shop.where("payment", "customer_id", shop.actor.id)
    payments = [payment for payment in own if payment.get("amount_cents") == request.amount_cents]
    return payments, [r for r in returns if r.get("payment_id") in {payment.id for payment in payments}]


def _require_consistent(request: Refund, payment: Record | None) -> None:
    said = {"id": request.payment, "basket_id": request.basket, "amount_cents": request.amount_cents}
    for name, value in said.items():
        if payment and value is not None and str(payment.get(name)).lower() != str(value).lower():
            raise Abstain(f"the request says {value}, but the return's payment has another `{name}`")
