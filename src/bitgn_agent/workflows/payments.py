"""Restarting a 3DS card verification."""

import asyncio
from dataclasses import replace

from bitgn_agent.core.decision import Decision, Outcome
from bitgn_agent.core.request import RecoverPayment
from bitgn_agent.policy import Condition, Rulebook
from bitgn_agent.policy.addenda import Hold
from bitgn_agent.policy.library import addenda, everything, rulebook
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Record
from bitgn_agent.workflows.action import Case, in_status, which


async def recover_payment(request: RecoverPayment, shop: Shop) -> Decision:
    """Start a fresh challenge for the caller's stuck payment."""
    named = shop.files.records("basket", filter(None, [request.basket]))
    payments, baskets, _ = await asyncio.gather(_payments(request, shop), named, everything(shop))
    book = await rulebook(shop, request.job, [*payments, *baskets])
    stuck = in_status(book, "payment", payments)
    if len(stuck) > 1:
        return which(shop, book, stuck)
    payment = stuck[0] if stuck else payments[0] if len(payments) == 1 else None
    basket_id = request.basket or (payment.get("basket_id") if payment else None)
    basket = await shop.record("basket", basket_id) if basket_id else None
    case = Case(shop, await _with_holds(shop, book, payment), {"payment": payment, "basket": basket})
    if refusal := await case.refusal(_state(payment)):
        return refusal
    assert payment
    message = f"Started a fresh 3DS challenge for {payment.id}."
    return case.decision(Outcome.OK, message, book.effect(payment_id=payment.id))


async def _payments(request: RecoverPayment, shop: Shop) -> list[Record]:
    if request.payment:
        return await shop.files.records("payment", [request.payment])
    if request.basket:
        return await shop.where("payment", "basket_id", request.basket)
    return await shop.where("payment", "customer_id", shop.actor.id)


async def _with_holds(shop: Shop, book: Rulebook, payment: Record | None) -> Rulebook:
    for note in await addenda(shop):
        if payment and isinstance(note.terms, Hold) and note.terms.payment == payment.id:
            quote = f"{payment.id} is on hold until {note.terms.until}."
            wait = Condition(fact="now", test=">=", values=(note.terms.until,), quote=quote)
            book = replace(book, conditions=(wait, *book.conditions), evidence=(*book.evidence, note.path))
    return book


def _state(payment: Record | None) -> str:
    """What a blocked customer needs to hear, asked for or not, exactly as the record has it."""
    if payment is None:
        return ""
    labels = {
        "status": "The payment's status is", "three_ds.max_attempts": "The attempt limit is",
        "three_ds.retry_after": "A retry is possible from",
    }  # fmt: skip
    return " ".join(f"{label} {payment.get(key)}." for key, label in labels.items() if payment.get(key) is not None)
