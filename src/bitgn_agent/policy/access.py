"""Who may see what. These rules are the floor of every security policy, so no document can lower them."""

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop import Shop
from bitgn_agent.shop.files import parse_record
from bitgn_agent.shop.layout import stem
from bitgn_agent.shop.records import lookup


def is_temporary(path: str) -> bool:
    """Whether a path lies where files may be deleted on request."""
    return path.startswith(("/tmp/", "/var/tmp/"))


async def may_see(shop: Shop, path: str) -> bool:
    """Employees see everything; others see what is public, and the records that are theirs."""
    kind, actor = shop.layout.kind_of(path), shop.actor
    if actor.kind == "employee" or kind in ("product", "store") or not path.endswith(".json"):
        return True
    if kind == "staff" or (kind and actor.kind == "guest"):
        return False
    if kind == "customer":
        return stem(path) == actor.id
    owner = await owner_of(shop, path)
    return owner == actor.id or (owner is None and kind is None)


async def owner_of(shop: Shop, path: str) -> str | None:
    """The `customer_id` of a JSON file, if it has one."""
    if not path.endswith(".json") or shop.layout.spelt(path) is None:
        return None
    text = await shop.text(path)
    try:
        owner = lookup(parse_record(path, text), "customer_id")
    except Abstain:
        if shop.layout.kind_of(path):
            raise
        return None
    return None if owner is None else str(owner)
