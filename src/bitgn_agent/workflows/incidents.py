"""Working round a tool that is down, as today's incident note says."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain
from bitgn_agent.policy.addenda import Workaround
from bitgn_agent.policy.library import addenda
from bitgn_agent.shop import Shop, sql

T = TypeVar("T")


class Barred(Abstain):
    """The job needs a workaround that the caller may not use."""


async def despite_incident(shop: Shop, work: Callable[[], Awaitable[T]]) -> T:
    """Do some work; if `/bin/sql` is down and a note knows a way round, do it again that way."""
    try:
        return await work()
    except sql.ToolDown:
        notes = {n.terms: n.path for n in await addenda(shop) if isinstance(n.terms, Workaround)}
        ways = [terms for terms in notes if terms.tool == sql.TOOL]
        if len(ways) != 1:
            raise
    rules = await policy.document(shop, "workarounds")
    if rules and "employee" in rules.text.lower() and shop.actor.kind != "employee":
        raise Barred("This needs an incident workaround, and those are for employees.")
    shop.sql.flags, shop.sql.incident = ways[0].flags, notes[ways[0]]
    return await work()
