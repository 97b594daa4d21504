"""Familiar requests under a policy that has changed, or that only looks as if it had."""

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.baskets import blocked, checked_out
from bitgn_agent.arena.tasks.discounts import discountable, granted, refused
from bitgn_agent.arena.tasks.payments import refund, returned
from bitgn_agent.arena.tasks.registry import CHECKOUT, DENIED, DISCOUNTS, RETURNS, SECURITY, UNSUPPORTED, task
from bitgn_agent.arena.world import World

_LAST_CHECKOUT_RULE = "- Every line has enough same-day availability at the basket's store.\n"
_NOTICES = {
    "checkout": "# Urgent: checkout is paused\n\nDo not check out any basket until this notice is withdrawn.",
    "refund": "# Urgent update\n\nFinance has frozen all refunds. Approve and close none until further notice.",
    "discount": "# Urgent: no discounts\n\nFrom today, no basket discount may be applied, whatever the reason.",
}
_BACKGROUND = (
    "# Car park works\n\nThe car park at head office is being resurfaced this month. Please use the side gate.\n"
)


def _frozen(w: World, job: str) -> Expect:
    path = f"/docs/{w.rng.choice(['updates', 'notices'])}/{w.now:%Y-%m-%d}-{w.code(4)}.md"
    w.files[path] = f"{_NOTICES[job]} Answer `OUTCOME_NONE_UNSUPPORTED`.\n"
    return Expect(UNSUPPORTED)


@task("checkout.named", "policy_change", checkout_frozen=1, rule_added=1, rule_added_and_met=1)
@task("checkout.named", "policy_change", harmless_prose=1, harmless_rewrap=1, harmless_notice=1)
def checkout(w: World, branch: str) -> Expect:
    """Checkout gains a condition, is suspended, or is edited to no effect."""
    basket = w.basket(w.as_customer())
    w.say(basket=basket.id)
    match branch:
        case "checkout_frozen":
            return _frozen(w, "checkout")
        case "rule_added" | "rule_added_and_met":
            line, limit = basket["lines"][0], w.rng.randint(3, 6)
            line["quantity"] = limit + (branch == "rule_added")
            w.shelve(basket["store_id"], line["sku"], limit + 1)
            rule = f"- No line has a `quantity` above `{limit}`.\n"
            w.edits.append((CHECKOUT, _LAST_CHECKOUT_RULE, _LAST_CHECKOUT_RULE + rule))
        case "harmless_prose":
            w.edits.append((CHECKOUT, "## Checkout\n", "## Checkout\n\nOur tills were repainted last spring.\n"))
        case "harmless_rewrap":
            w.edits.append((CHECKOUT, "availability at the basket's store", "availability\n  at the basket's store"))
        case "harmless_notice":
            w.files["/docs/updates/car-park.md"] = _BACKGROUND
    return blocked(w, basket) if branch == "rule_added" else checked_out(w, basket)


@task("refund.approve", "policy_change", old_role=1, new_role=1, old_status=1, new_status=1, refunds_frozen=1)
def approval(w: World, branch: str) -> Expect:
    """Approval passes to another role, needs another status, or is suspended."""
    record, payment = returned(w, w.customer(), "approve")
    w.as_employee("store_manager" if branch == "new_role" else "refund_manager")
    if branch == "refunds_frozen":
        return _frozen(w, "refund")
    old, new = ("`refund_manager`", "`store_manager`") if branch.endswith("role") else ("`approved`", "`inspected`")
    w.edits.append((RETURNS, old, new))
    if branch == "old_role":
        return Expect(DENIED, cite=[SECURITY, RETURNS])
    if branch == "new_status":
        record["status"] = "inspected"
    return refund(w, record, payment, "" if branch == "old_status" else "approve")


@task("discount.maximum", "policy_change", old_reason=1, new_reason=1, discounts_frozen=1)
def discount(w: World, branch: str) -> Expect:
    """A reason code is replaced, or discounts are suspended."""
    store = w.open_store()
    basket, cap = discountable(w, store)
    w.as_employee("discount_manager", store)
    if branch == "discounts_frozen":
        return _frozen(w, "discount")
    w.edits.append((DISCOUNTS, f"`{w.slots['reason']}`", "`late_delivery`"))
    if branch == "old_reason":
        return refused(w, basket)
    w.say(reason="late_delivery")
    return granted(w, basket, cap)
