"""Reading fields of records, and listing branches."""

import json

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import OpenBranches, RecordField
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Record
from bitgn_agent.workflows.action import is_foreign
from bitgn_agent.workflows.products import matching, which_product
from bitgn_agent.workflows.verdicts import NOT_YOURS, denied

_CUSTOMERS_OWN = ("basket", "payment", "return", "customer")


async def record_field(request: RecordField, shop: Shop) -> Decision:
    """Some fields of one record, spelt as its JSON spells them."""
    actor, name = shop.actor, request.record or shop.actor.id
    if (request.kind == "staff" and actor.kind != "employee") or (
        request.kind in _CUSTOMERS_OWN and actor.kind == "guest"
    ):
        return denied(shop, "The caller may not see this record.")
    if request.kind == "product":
        products = await matching(shop, name)
        if len(products) != 1:
            return which_product(products, [])
        name = products[0].sku
    elif request.kind == "store":
        name = (await shop.store(name)).id
    record = await shop.record(request.kind, name)
    if record is None:
        raise Abstain(f"there is no {request.kind} record for {name!r}")
    if request.kind in _CUSTOMERS_OWN and request.kind != "customer" and is_foreign(shop, record):
        return denied(shop, NOT_YOURS)
    if (
        actor.kind == "employee"
        and request.kind not in ("product", "store")
        and _is_personal(record, request, actor.id)
    ):
        raise Abstain("the policies do not say whether an employee may be told this about another person")
    values = [_spelt(record, field, request, shop) for field in request.fields]
    message = request.format.fill(request.separator.join(values))
    rule = f"{', '.join(request.fields)} of {record.id}."
    return Decision(outcome=Outcome.OK, message=message, evidence=(record.path,), rule=rule)


async def open_branches(request: OpenBranches, shop: Shop) -> Decision:
    """The names of a city's open branches, citing the closed ones too."""
    city = (await shop.store(request.store)).city if request.store else request.city
    stores = await shop.stores_in(city or "")
    return Decision(
        outcome=Outcome.OK,
        message=request.format.fill("\n".join(sorted(store.name for store in stores if store.is_open))),
        evidence=tuple(store.path for store in stores),
        rule=f"The branches in {city} whose record says that they are open.",
    )


def _is_personal(record: Record, request: RecordField, caller: str) -> bool:
    return record.id != caller and (record.kind != "staff" or any("mail" in field for field in request.fields))


def _spelt(record: Record, field: str, request: RecordField, shop: Shop) -> str:
    value = record.get(field)
    value = record.get(f"properties.{field}") if value is None else value
    if value is None:
        raise Abstain(f"{record.id} has no field {field!r}")
    if isinstance(value, bool) and (request.format.yes_no or request.yes_no):
        return shop.yes_no(value, request.format)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
