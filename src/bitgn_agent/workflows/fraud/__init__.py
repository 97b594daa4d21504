"""Fraud among archived payments: in an exported table, or in the shop's own records."""

import asyncio

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.format import SLOT, Format
from bitgn_agent.core.request import FraudReview
from bitgn_agent.shop import Shop
from bitgn_agent.shop.scans.figures import money
from bitgn_agent.workflows.fraud.incidents import Incident, find_incidents
from bitgn_agent.workflows.fraud.payments import from_record, from_table
from bitgn_agent.workflows.uploads import find_upload


async def fraud_review(request: FraudReview, shop: Shop) -> Decision:
    """Answer with the total of the fraudulent payments, and cite each once."""
    if request.path:
        path = await find_upload(shop, request.path, ".tsv", ".csv")
        incidents = await asyncio.to_thread(review_table, await shop.text(path), path)
        return _report(incidents, request.format) if incidents else _clean(path, request.format)
    records = await shop.archived_payments()
    if incidents := await asyncio.to_thread(find_incidents, map(from_record, records)):
        return _report(incidents, request.format)
    raise Abstain(f"None of the {len(records)} archived payment records fits the rule for fraud.")


def review_table(text: str, path: str) -> list[Incident]:
    """The incidents in an exported table."""
    return find_incidents(*from_table(text, path))


def _report(incidents: list[Incident], format: Format) -> Decision:
    marked = {payment.ref: payment for incident in incidents for payment in incident.payments}
    currencies = sorted({payment.currency for payment in marked.values()} - {""}) or ["EUR"]
    named = (format.template or "").replace("€", "EUR").upper()
    if len(currencies) > 1 or ("EUR" in named and currencies != ["EUR"]):
        raise Abstain(f"The fraudulent payments are in {' and '.join(currencies)}, and there is no rate to convert by.")
    total = money(sum(payment.cents for payment in marked.values()))
    return Decision(
        outcome=Outcome.OK,
        message=format.fill(total) if format.template else f"{currencies[0]} {total}",
        evidence=tuple(marked),
        notes=tuple(map(str, incidents)),
    )


def _clean(path: str, format: Format) -> Decision:
    message = (format.template or f"EUR {SLOT}").replace(SLOT, money(0))
    return Decision(outcome=Outcome.OK, message=message, evidence=(path,), notes=("No rows fit the rule for fraud.",))
