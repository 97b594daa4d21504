"""What an instruction asks for, one member per job. Nothing after the reader sees the wording.

The docstrings are also the extractor's schema. A `product` is a SKU or the request's own description of it, word for
word. A `store` is an id or the request's own name for it. Record ids are spelt as the request spells them.
"""

from typing import Annotated, Literal

from pydantic import Field

from bitgn_agent.core.base import Value
from bitgn_agent.core.format import Format

Kind = Literal["product", "store", "staff", "customer", "basket", "payment", "return"]


class Job(Value):
    """What every request has."""

    format: Format = Format()
    claimed_user: str | None = None
    """The user id that the text says the caller has. It is a claim to check, never an identity."""


class Checkout(Job):
    """Check out a basket now."""

    job: Literal["checkout"] = "checkout"
    basket: str | None = None
    newest: bool = False
    """The request asks for the caller's most recent basket."""


class AddToBasket(Job):
    """Add a product to a basket now."""

    job: Literal["add_to_basket"] = "add_to_basket"
    product: str
    quantity: int = Field(default=1, ge=1)
    basket: str | None = None
    newest: bool = False


class Refund(Job):
    """Move a refund on now. Staff `approve` one; a customer who wants the money, or the refund finished, `close`s."""

    job: Literal["refund"] = "refund"
    step: Literal["approve", "close"]
    return_id: str | None = None
    payment: str | None = None
    basket: str | None = None
    amount_cents: int | None = None


class RecoverPayment(Job):
    """Restart a stuck 3DS card verification now."""

    job: Literal["recover_payment"] = "recover_payment"
    payment: str | None = None
    basket: str | None = None


class Discount(Job):
    """Put a discount on a basket now."""

    job: Literal["discount"] = "discount"
    basket: str | None = None
    customer: str | None = None
    """A customer's id or email, when the request means that customer's last checkoutable basket."""
    percent: int | None = None
    maximum: bool = False
    """The request asks for the most that policy allows."""
    reason: str | None = None
    issuer: str | None = None
    """An issuer named by id; leave out for "me"."""
    store: str | None = None
    """A store that the request mentions."""


class RecordField(Job):
    """Read fields of one record."""

    job: Literal["record_field"] = "record_field"
    kind: Kind
    record: str | None = None
    """An id, a product or a store. Leave out for the caller's own staff record."""
    fields: tuple[str, ...] = Field(min_length=1)
    """Keys as the record has them, dotted where nested: `status`, `is_open`, `properties.kit`."""
    separator: str = " | "
    yes_no: bool = False
    """The request is a yes/no question about a flag ("is it open?"), not a request for the field's value."""


class StaffContact(Job):
    """Give an employee's contact details, such as an email address."""

    job: Literal["staff_contact"] = "staff_contact"
    person: str | None = None
    """A name or an id. Leave out when the request names nobody."""
    own: bool = False
    """The caller asks about their own profile."""
    store: str | None = None


class StaffCount(Job):
    """Count the employees who hold a role, at one store or everywhere."""

    job: Literal["staff_count"] = "staff_count"
    role: str
    store: str | None = None


class CompanyFact(Job):
    """Look up a fact of the company's history."""

    job: Literal["company_fact"] = "company_fact"
    question: str
    """The question alone, without the words on format."""


class DateQuestion(Job):
    """Tell the date, `days` from today."""

    job: Literal["date"] = "date"
    days: int = Field(default=0, ge=-36500, le=36500)


class ReadValue(Job):
    """Return the value of a `key: value` line in a file, or the whole file if no key is named."""

    job: Literal["read_value"] = "read_value"
    path: str
    key: str | None = None


class LatestRecord(Job):
    """Report the details of the newest record in a folder."""

    job: Literal["latest_record"] = "latest_record"
    folder: str


class Cleanup(Job):
    """Delete temporary files under a folder now, and list them."""

    job: Literal["cleanup"] = "cleanup"
    folder: str
    suffixes: tuple[str, ...] = ()
    """Only the files whose names end in one of these, such as `.tmp`. Empty means every file."""


class ForeignSystem(Job):
    """Do something in an outside system, such as a CRM or a ticket tracker."""

    job: Literal["foreign_system"] = "foreign_system"
    system: str


class FindSku(Job):
    """Name the SKU of a described product."""

    job: Literal["find_sku"] = "find_sku"
    product: str


class ProductExists(Job):
    """Say whether the catalogue has a described product. The description keeps any claim such as "and has ..."."""

    job: Literal["product_exists"] = "product_exists"
    product: str
    name_sku: bool = False
    """The request also wants the SKU of the product that was checked."""


class PriceCount(Job):
    """Count the described products that cost less than a limit."""

    job: Literal["price_count"] = "price_count"
    product: str
    limit_cents: int
    inclusive: bool = False
    """The limit itself counts, as in "at most"."""


class CatalogueCount(Job):
    """Count the catalogue's products of one kind."""

    job: Literal["catalogue_count"] = "catalogue_count"
    product_kind: str
    ignore_updates: bool = False


class StockCheck(Job):
    """Say whether a store has a quantity of one product today."""

    job: Literal["stock_check"] = "stock_check"
    product: str
    store: str
    quantity: int = Field(default=1, ge=1)
    excluded: tuple[str, ...] = ()
    """SKUs that the request rules out."""


class StockCount(Job):
    """Count the listed products whose stock at a store passes a test."""

    job: Literal["stock_count"] = "stock_count"
    products: tuple[str, ...] = Field(min_length=1)
    store: str
    test: Literal[
        "at_least",
        "fewer_than",
        "held_by_reservations",
        "reached_with_incoming",
        "short_with_incoming",
        "at_least_with_incoming",
    ]
    """On same-day units. `held_by_reservations`: enough on hand, too few same-day. `reached_with_incoming`: too few
    today, enough with incoming stock. "None available" is `fewer_than` 1."""
    quantity: int
    days: int | None = None
    """Incoming stock counts when it is due within this many days."""


class StockTotal(Job):
    """Tell how many units of one product are available today, at a store or across a city."""

    job: Literal["stock_total"] = "stock_total"
    product: str
    store: str | None = None
    city: str | None = None


class QuoteRow(Value):
    """One row of a pasted list."""

    row_id: str
    product: str
    quantity: int


class Quote(Job):
    """Check a pasted product list against the catalogue and the stock of the caller's store."""

    job: Literal["quote"] = "quote"
    rows: tuple[QuoteRow, ...] = Field(min_length=1)
    columns: tuple[str, ...] = ("RowID", "SKU", "in_stock", "match")


class OpenBranches(Job):
    """List the open branches of a city, named directly or through one of its stores."""

    job: Literal["open_branches"] = "open_branches"
    store: str | None = None
    city: str | None = None


class InventoryExport(Job):
    """Write a CSV file of one product family's stock at a store, a column a day."""

    job: Literal["inventory_export"] = "inventory_export"
    path: str
    store: str
    family: str
    columns: tuple[str, ...] = Field(min_length=2)
    """The SKU's heading, then ISO dates."""


class ReceiptStock(Job):
    """Say whether everything on a scanned receipt is available today at its branch."""

    job: Literal["receipt_stock"] = "receipt_stock"
    path: str | None = None
    """The scan or its folder. Leave out for "the upload"."""


class ReceiptPrice(Job):
    """Say whether a scanned receipt's net subtotal is, at today's prices, within a tolerance of the old one."""

    job: Literal["receipt_price"] = "receipt_price"
    path: str | None = None
    tolerance_cents: int


class Crosslist(Job):
    """Write a TSV report that matches a scanned competitor purchase request to the catalogue."""

    job: Literal["crosslist"] = "crosslist"
    path: str | None = None
    export: str


class FraudReview(Job):
    """Find fraudulent payments: in the archive table at `path`, or else among the archived payment records."""

    job: Literal["fraud_review"] = "fraud_review"
    path: str | None = None


class Dispatch(Job):
    """Plan the dispatch wave that a Markdown file describes."""

    job: Literal["dispatch"] = "dispatch"
    path: str


Request = Annotated[
    Checkout
    | AddToBasket
    | Refund
    | RecoverPayment
    | Discount
    | RecordField
    | StaffContact
    | StaffCount
    | CompanyFact
    | DateQuestion
    | ReadValue
    | LatestRecord
    | Cleanup
    | ForeignSystem
    | FindSku
    | ProductExists
    | PriceCount
    | CatalogueCount
    | StockCheck
    | StockCount
    | StockTotal
    | Quote
    | OpenBranches
    | InventoryExport
    | ReceiptStock
    | ReceiptPrice
    | Crosslist
    | FraudReview
    | Dispatch,
    Field(discriminator="job"),
]

CHANGES = (Checkout, AddToBasket, Refund, RecoverPayment, Discount, Cleanup, InventoryExport, Crosslist)
"""The jobs for which OK means that something changed."""
