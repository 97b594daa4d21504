"""Questions about employees."""

import asyncio

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import StaffContact, StaffCount
from bitgn_agent.shop import Shop
from bitgn_agent.shop.files import literal
from bitgn_agent.shop.layout import stem
from bitgn_agent.shop.records import Named, Record, plain
from bitgn_agent.shop.resolver import One, resolve_name
from bitgn_agent.workflows.verdicts import denied


async def staff_contact(request: StaffContact, shop: Shop) -> Decision:
    """An employee's own title and address. Customers and guests get neither, nor a reference to the record."""
    if shop.actor.kind != "employee":
        return denied(shop, "Contact details of staff are not given to customers or guests.")
    own = await shop.record("staff", shop.actor.id)
    if own is None:
        raise Abstain(f"there is no staff record for {shop.actor.id}")
    if request.person and not _is(own, request.person):
        if request.own:
            return denied(shop, "The claimed identity is not the one that /bin/id reports.")
        raise Abstain("the policies do not say whether an employee may have a colleague's contact details")
    if not (request.own or request.person):
        raise Abstain("the request does not say whose contact details it wants")
    message = ", ".join(str(own.get(field)) for field in ("display_name", "title", "email") if own.get(field))
    return Decision(outcome=Outcome.OK, message=message, evidence=(own.path,), rule="The record is the caller's own.")


async def staff_count(request: StaffCount, shop: Shop) -> Decision:
    """How many employees hold a role, going by `roles` and never by title."""
    if shop.actor.kind != "employee":
        return denied(shop, "Staff records are not open to customers or guests.")
    holders, _ = await asyncio.gather(
        _holders(shop, request.role), shop.stores() if request.store else asyncio.sleep(0)
    )
    store = await shop.store(request.store) if request.store else None
    if not holders and "_" not in request.role:
        raise Abstain(f"nobody holds a role {request.role!r}, so it may be a title or another spelling")
    if store:
        team = await shop.files.lines("staff", f'"store_id"\\s*:\\s*"{literal(store.id)}"')
        holders = holders if team is None else sorted(set(holders) & {stem(line.path) for line in team})
    records = await shop.files.records("staff", holders)
    counted = [r for r in records if _holds(r, request.role) and (store is None or r.get("store_id") == store.id)]
    return Decision(
        outcome=Outcome.OK,
        message=request.format.fill(len(counted)),
        evidence=tuple(found.path for found in (store, *counted) if found),
        rule=f"Staff records whose `roles` hold {request.role}.",
    )


async def _holders(shop: Shop, role: str) -> list[str]:
    """The employees whose record has a line that looks like the role."""
    lines = await shop.files.lines("staff", '(?i)"(role)?' + "[_ -]?".join(map(literal, plain(role))) + '"')
    return shop.layout.ids("staff") if lines is None else list(dict.fromkeys(stem(line.path) for line in lines))


def _holds(record: Record, role: str) -> bool:
    return plain(role) in (plain(str(held)) for held in record.get("roles") or ())


def _is(record: Record, person: str) -> bool:
    named = [Named(record.id, str(record.get("display_name")), record.path)]
    return person.lower() == record.id.lower() or isinstance(resolve_name(person, named), One)
