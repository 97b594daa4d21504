"""Payments for the fraud rule, from an exported table or from records."""

import re

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop.catalogue import whole_number
from bitgn_agent.shop.records import Record
from bitgn_agent.shop.tables import parse_moment, read_table
from bitgn_agent.workflows.fraud.incidents import Payment

_COLUMNS = (
    "row_id",
    "created_at|timestamp",
    "amount_cents",
    "customer_ref|customer_id|customer",
    "device_fingerprint|device",
    "payment_method_fingerprint|card_fingerprint|card",
    "archive_channel|channel",
)
_OPTIONAL = ("currency", "store_city|city", "observed_lat|lat|latitude", "observed_lon|lon|longitude")
# Many customers share a shop's own till, and staff key in batches on it.
_SHOP_CHANNELS = re.compile(r"kiosk|terminal|desk|counter|(?<![a-z])(?:till|pos|staff|in.?store)(?![a-z])", re.I)


def from_table(text: str, path: str) -> tuple[list[Payment], list[Payment]]:
    """The rows paid on customers' own devices, and those paid on the shop's."""
    own, shops = list[Payment](), list[Payment]()
    for row in read_table(text, path, _COLUMNS, _OPTIONAL):
        payment = Payment(
            ref=f"{path}#row={row.text('row_id')}",
            at=row.moment("created_at"),
            cents=row.whole("amount_cents"),
            customer=_known(row.cells["customer_ref"]),
            device=_known(row.cells["device_fingerprint"]),
            card=_known(row.cells["payment_method_fingerprint"]),
            currency=row.cells["currency"].upper(),
            city=row.cells["store_city"].casefold(),
            position=_position(row.decimal("observed_lat"), row.decimal("observed_lon")),
        )
        (shops if _SHOP_CHANNELS.search(row.text("archive_channel")) else own).append(payment)
    return own, shops


def from_record(record: Record) -> Payment:
    """An archived payment record."""
    if not (at := parse_moment(str(record.get("created_at")))):
        raise Abstain(f"`created_at` of {record.path} is not a date and time.")
    return Payment(
        ref=record.path,
        at=at,
        cents=whole_number(record.get("amount_cents"), f"`amount_cents` of {record.path}"),
        customer=_known(record.get("customer_id")),
        device=_known(record.get("device_fingerprint")),
        card=_known(record.get("payment_method_fingerprint")),
        currency=_known(record.get("currency")).upper(),
        position=_position(record.get("observed_lat"), record.get("observed_lon")),
    )


def _known(value: object) -> str:
    """A stand-in for a missing value must not link strangers."""
    return "" if str(value).lower() in ("none", "null", "n/a", "na", "-", "unknown") else str(value)


def _position(lat: object, lon: object) -> tuple[float, float] | None:
    if isinstance(lat, int | float) and isinstance(lon, int | float) and abs(lat) <= 90 and abs(lon) <= 180:
        return lat, lon
    return None
