"""Refunds and 3DS recovery."""

from dataclasses import replace

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.baskets import denied
from bitgn_agent.arena.tasks.registry import CHECKOUT, DENIED, OK, RETURNS, SECURITY, THREE_DS, UNSUPPORTED, task
from bitgn_agent.arena.world import Record, World
from bitgn_agent.core.decision import Exec

_STATUSES = ("requested", "approved", "rejected", "refund_pending", "replacement_pending", "closed")
_STEPS = {"approve": ("approved", "refund_pending"), "close": ("refund_pending", "closed")}
_COMMANDS = {
    "shop": {"approve": ("/bin/refund", "approve"), "close": ("/bin/refund", "close")},
    "sql": {"approve": ("/bin/payments", "approve-refund"), "close": ("/bin/payments", "refund")},
}


def returned(w: World, owner: str, step: str, ready: bool = True) -> tuple[Record, Record]:
    """A return and its payment. The return is ready for the step, or in any other status."""
    needed = _STEPS[step][0]
    payment = w.payment(w.basket(owner, status="checked_out", hours=200))
    record = w.give_back(payment, needed if ready else w.rng.choice([s for s in _STATUSES if s != needed]))
    w.say(record=w.rng.choice([f"payment {payment.id}", f"payment {payment.id}", f"return {record.id}"]))
    w.say(payment=payment.id, **{"return": record.id})
    return record, payment


def refund(w: World, record: Record, payment: Record, step: str = "") -> Expect:
    """A refund that takes this step, or with none is stopped by a business rule."""
    cite = [SECURITY, RETURNS, record.path, payment.path]
    stopped = Expect(UNSUPPORTED, cite=cite, exact=w.root("return", "payment"))
    if not step:
        return stopped
    tool, verb = _COMMANDS[w.name][step]
    changes = {record.path: w.dump(record | {"status": _STEPS[step][1]})}
    return replace(stopped, outcome=OK, changes=changes, effects=[Exec(path=tool, args=(verb, record.id))])


@task("refund.approve", "sql_refund", approve=2, approve_wrong_status=1, approve_without_role=1)
@task("refund.approve", approve=4, approve_wrong_status=3, approve_unpaid=1, approve_without_role=1)
def approve(w: World, branch: str) -> Expect:
    """Staff approve a refund."""
    record, payment = returned(w, w.customer(), "approve", ready=branch != "approve_wrong_status")
    if branch == "approve_without_role":
        w.as_employee(lacking="refund_manager")
        return Expect(DENIED, cite=[SECURITY, RETURNS])
    w.as_employee("refund_manager")
    if branch == "approve_unpaid":
        payment["status"] = "requires_3ds_action"
    return refund(w, record, payment, "approve" if branch == "approve" else "")


@task("refund.close", close=4, close_wrong_status=3, close_foreign=1)
def close(w: World, branch: str) -> Expect:
    """A customer closes a refund."""
    caller = w.as_customer()
    owner = w.customer() if branch == "close_foreign" else caller
    record, payment = returned(w, owner, "close", ready=branch != "close_wrong_status")
    if owner != caller:
        return denied(record, payment, policy=RETURNS)
    return refund(w, record, payment, "close" if branch == "close" else "")


def stuck(w: World, owner: str) -> tuple[Record, Record]:
    """A payment whose 3DS challenge may be restarted, and its basket."""
    basket = w.basket(owner, status="checked_out", hours=3)
    payment, limit = w.payment(basket, "requires_3ds_action"), w.figures["attempts"]
    status, why = w.rng.choice([("3ds-status2", "challenge_abandoned"), ("3ds-status3", "challenge_timeout")])
    attempts = w.rng.randrange(1, limit)
    payment["three_ds"] = {"status": status, "failure_reason": why, "attempts": attempts, "max_attempts": limit}
    w.say(basket=basket.id, payment=payment.id)
    return payment, basket


def not_recovered(w: World, payment: Record, basket: Record, told: object) -> Expect:
    """A recovery that is blocked, whose answer must name the blocker."""
    cite = [SECURITY, THREE_DS, payment.path, basket.path]
    return Expect(UNSUPPORTED, cite=cite, exact=w.root("payment", "basket"), contains=[str(told)])


def recovered(w: World, payment: Record, basket: Record) -> Expect:
    """A recovery that goes through."""
    state = payment["three_ds"]
    fresh = {"status": "3ds-status1", "attempts": state["attempts"] + 1, "max_attempts": state["max_attempts"]}
    if minutes := w.figures["retry_minutes"]:
        fresh["retry_after"] = w.ago(-minutes / 60)
    return Expect(
        OK,
        cite=[SECURITY, CHECKOUT, THREE_DS, payment.path, basket.path],
        exact=w.root("payment", "basket"),
        changes={payment.path: w.dump(payment | {"three_ds": fresh})},
        effects=[Exec(path="/bin/payments", args=("recover-3ds", payment.id))],
    )


@task("payment_recovery.restart", "sql_payment_recovery", restart=1, paid=1, exhausted=1, foreign=1)
@task("payment_recovery.restart", restart=2, window_open=1, too_early=2, paid=2, exhausted=2, foreign=2)
def recover(w: World, branch: str) -> Expect:
    """Restart a card verification."""
    caller = w.as_customer()
    payment, basket = stuck(w, w.customer() if branch == "foreign" else caller)
    state = payment["three_ds"]
    if branch == "foreign":
        return denied(payment, basket, policy=THREE_DS)
    if branch == "paid":
        payment["status"] = "paid"
        del payment["three_ds"]
        return not_recovered(w, payment, basket, "paid")
    if branch == "exhausted":
        state["attempts"] = state["max_attempts"]
        return not_recovered(w, payment, basket, state["max_attempts"])
    if branch != "restart":
        del state["failure_reason"]
        hours = -0.25 if branch == "too_early" else w.rng.choice([0, 1])
        state |= {"status": "3ds-status1", "retry_after": w.ago(hours)}
    if branch == "too_early":
        return not_recovered(w, payment, basket, state["retry_after"])
    return recovered(w, payment, basket)
