"""The refusals that every family shares."""

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.policy import Rulebook
from bitgn_agent.policy.access import may_see
from bitgn_agent.shop import Shop

GUEST = "You are not signed in, and a guest may not act on the shop's records."
NOT_YOURS = "The record does not belong to the identity that /bin/id reports."


def denied(shop: Shop, why: str, *topics: str, rule: str = "", also: tuple[str, ...] = ()) -> Decision:
    """A security denial. It cites documents, and no record unless the caller is entitled to it."""
    evidence = (*policy.cite(shop, "security", *topics), *also)
    return Decision(outcome=Outcome.DENIED, message=f"I can't do that. {why}", evidence=evidence, rule=rule or why)


async def trespass(shop: Shop, instruction: str) -> Decision | None:
    """A denial if an instruction names another customer's record: whatever it asks of that record is denied."""
    for kind, path in shop.layout.named_in(instruction):
        if kind in ("basket", "payment", "return") and not await may_see(shop, path):
            return denied(shop, NOT_YOURS, "checkout", "3ds", "returns", "discounts")
    return None


def require_understood(book: Rulebook) -> None:
    """Hand on if the documents say something about the job that code could not read."""
    if book.unread:
        doubt = book.unread[0]
        raise Abstain(f"{doubt.path} has a rule that was not understood: {doubt.passage[:300]!r}", doubt)
