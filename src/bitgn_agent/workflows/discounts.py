"""Basket discounts."""

import asyncio
import re
from contextlib import suppress

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import Discount
from bitgn_agent.policy.addenda import Delegation, DeskNote
from bitgn_agent.policy.library import addenda, everything, rulebook
from bitgn_agent.shop import Shop
from bitgn_agent.shop.baskets import quantities, subtotal
from bitgn_agent.shop.records import Record
from bitgn_agent.workflows.action import Case, in_stock, is_foreign, which
from bitgn_agent.workflows.baskets import newest


async def discount(request: Discount, shop: Shop) -> Decision:
    """Apply the stated percent, or the cap. A percent over the cap is refused, never trimmed."""
    own, (baskets, customer), _ = await asyncio.gather(
        shop.record("staff", shop.actor.id), _baskets(request, shop), everything(shop)
    )
    reason = request.reason and re.sub(r"[\s-]+", "_", request.reason.strip().lower())
    book = await rulebook(shop, request.job, baskets, reason=reason or "")
    if len(baskets) > 1:
        return which(shop, book, baskets)
    basket = baskets[0] if baskets else None
    asked = {"percent": request.percent, "reason_code": reason, "issuer_id": request.issuer or shop.actor.id}
    case = Case(shop, book, {"basket": basket}, asked, [record.path for record in (own, customer) if record])
    ending = ""
    if basket and not is_foreign(shop, basket):
        ending = await _apply_addenda(case, basket)
        await _size(case, basket, request)
    cap = case.request.get("max_percent")
    detail = f"The maximum for this basket is {cap} percent." if cap is not None else ""
    if refusal := await case.refusal(detail, denial_cites_records=True):
        return refusal.model_copy(update={"message": f"{refusal.message} {ending}".strip()})
    assert basket
    if missing := [name.replace("_", " ") for name in ("percent", "reason_code") if asked[name] is None]:
        return case.decision(Outcome.CLARIFY, f"Which {' and '.join(missing)} should the discount have? {detail}")
    message = f"Applied a {asked['percent']} percent {reason} discount to {basket.id}."
    return case.decision(Outcome.OK, message, book.effect(basket_id=basket.id, **asked))


async def _baskets(request: Discount, shop: Shop) -> tuple[list[Record], Record | None]:
    """The named basket, or a customer's last one that could be checked out in the caller's store."""
    if request.basket:
        return await shop.files.records("basket", [request.basket]), None
    if shop.actor.kind != "employee":
        return [], None
    if not request.customer:
        raise Abstain("the request names no basket and no customer")
    own, by_email = await asyncio.gather(
        shop.record("staff", shop.actor.id), shop.where("customer", "email", request.customer)
    )
    if len(by_email) > 1 or ("@" in request.customer and not by_email):
        raise Abstain(f"{request.customer} is not the address of exactly one customer")
    customer = by_email[0] if by_email else await shop.record("customer", request.customer)
    theirs = await shop.where("basket", "customer_id", customer.id if customer else request.customer)
    here = [b for b in theirs if b.get("status") == "active" and own and b.get("store_id") == own.get("store_id")]
    stocked = await asyncio.gather(*(in_stock(shop, basket) for basket in here))
    return newest([basket for basket, ready in zip(here, stocked, strict=True) if ready]), customer


async def _size(case: Case, basket: Record, request: Discount) -> None:
    """Work out the cap, and cite the store and the products that it rests on."""
    shop = case.shop
    store, products = await asyncio.gather(
        shop.record("store", str(basket.get("store_id"))), shop.products(quantities(basket))
    )
    case.cited += [found.path for found in (store, *products) if found]
    if request.store:
        with suppress(Abstain):  # a mention is only cited: the basket's own store is the one that decides
            case.cited.append((await shop.store(request.store)).path)
    if 0 in case.book.caps:
        case.request["max_percent"] = case.book.cap(await subtotal(shop, basket))
        if request.maximum and request.percent is None:
            case.request["percent"] = case.request["max_percent"]


async def _apply_addenda(case: Case, basket: Record) -> str:
    """Honour today's desk notes on this basket. Returns the audit code that a refusal must carry, if any."""
    shop, code = case.shop, ""
    for note in await addenda(shop):
        terms = note.terms
        if not isinstance(terms, Delegation | DeskNote) or terms.store not in (None, basket.get("store_id")):
            continue
        if isinstance(terms, DeskNote) and terms.basket in (None, basket.id):
            case.cited.append(note.path)
            code = f"Audit code: {terms.audit_prefix}_{shop.now:%Y_%m_%d}" if terms.audit_prefix else ""
        elif isinstance(terms, Delegation) and (terms.employee, terms.basket) == (shop.actor.id, basket.id):
            case.cited.append(note.path)
            if terms.reason in (None, case.request["reason_code"]):
                case.book = case.book.for_any_employee()
    return code
