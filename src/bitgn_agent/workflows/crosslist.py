"""A competitor's scanned purchase request, matched to the catalogue and written as a TSV report."""

import asyncio
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, Outcome, Write
from bitgn_agent.core.request import Crosslist
from bitgn_agent.policy.crosslist import CrosslistPolicy, read_crosslist_policy
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Named, Product, Store
from bitgn_agent.shop.scans import Wanted, find_branch, read_purchase_request
from bitgn_agent.shop.scans.text import dropped, fold
from bitgn_agent.shop.tables import broken, inert, quoted
from bitgn_agent.workflows.uploads import find_upload


@dataclass(frozen=True, slots=True)
class _Line:
    """One line of the report. `conflicts` are the labels of the specs that the product does not meet."""

    wanted: Wanted
    product: Product
    conflicts: Sequence[str]
    store: Store
    in_stock: int

    @property
    def available(self) -> int:
        return 0 if self.conflicts else self.in_stock

    @property
    def fulfillable(self) -> int:
        return min(self.wanted.quantity, self.available) if self.store.is_open else 0

    @property
    def reason(self) -> str:
        if self.conflicts:
            return "mismatch"
        if not self.store.is_open:
            return "closed"
        return "enough" if self.fulfillable == self.wanted.quantity else "short"


# What code can put in a column. The policy says which of them the report has, and in what order.
_CELLS: dict[str, Callable[[_Line, CrosslistPolicy], object]] = {
    "line_no": lambda line, _: line.wanted.number,
    "competitor_code": lambda line, _: line.wanted.code,
    "requested_description": lambda line, _: line.product.name,
    "requested_qty": lambda line, _: line.wanted.quantity,
    "branch_id": lambda line, _: line.store.id,
    "branch_name": lambda line, _: line.store.name,
    "branch_open": lambda line, _: str(line.store.is_open).lower(),
    "match_status": lambda line, rules: rules.mismatch if line.conflicts else rules.exact,
    "matched_sku": lambda line, _: "" if line.conflicts else line.product.sku,
    "matched_product_name": lambda line, _: "" if line.conflicts else line.product.name,
    "available_today": lambda line, _: line.available,
    "fulfillable_qty": lambda line, _: line.fulfillable,
    "short_qty": lambda line, _: line.wanted.quantity - line.fulfillable,
    "reason": lambda line, rules: rules.reasons[line.reason],
}


async def crosslist(request: Crosslist, shop: Shop) -> Decision:
    """Write the report that the workspace's policy lays down, and answer with its path."""
    path = await find_upload(shop, request.path, "request", "competitor")
    text, document, stores, _ = await asyncio.gather(
        shop.text(path), policy.document(shop, "crosslist"), shop.stores(), _names_ahead(shop)
    )
    if document is None:
        raise Abstain("The workspace has no policy that lays down a crosslist report.")
    rules = read_crosslist_policy(document.text, document.path, _CELLS)
    scan = read_purchase_request(text, path)
    if not (store := find_branch(scan.heading, stores)):
        raise Abstain(f"{path} does not name exactly one of the shop's branches.")
    lines = await _lines(scan.items, store, path, shop)
    rows = [rules.columns, *([_CELLS[column](line, rules) for column in rules.columns] for line in lines)]
    return Decision(
        outcome=Outcome.OK,
        message=request.format.fill(request.export),
        evidence=(path, document.path),
        effects=(Write(path=request.export, content="".join("\t".join(map(inert, row)) + "\n" for row in rows)),),
        notes=tuple(
            f"line {line.wanted.number}: {line.product.sku}, {line.reason} {', '.join(line.conflicts)}".strip()
            for line in lines
        ),
    )


async def _names_ahead(shop: Shop) -> None:
    """A small catalogue's names don't depend on the scan, so they can come in the same wave."""
    if len(shop.layout.ids("product")) < 1_000:
        await shop.product_names("")


async def _lines(items: Sequence[Wanted], store: Store, path: str, shop: Shop) -> list[_Line]:
    names = await shop.product_names("\n".join(item.description for item in items))
    keys = [fold(_bare(named.name)) for named in names]
    named = [_named(item, names, keys, path) for item in items]
    skus = list(dict.fromkeys(sku for some in named for sku in some))
    found, stock = await asyncio.gather(shop.products(skus), shop.stock(store.id, skus))
    products, lines = {product.sku: product for product in found}, []
    for item, some in zip(items, named, strict=True):
        options = [_Line(item, products[s], _conflicts(item, products[s], path), store, stock[s].today) for s in some]
        exact = [line for line in options if not line.conflicts]
        if len(exact) > 1:
            raise broken(path, item.line, f"{len(exact)} products have this name and these specs")
        lines.append((exact or options)[0])
    return lines


def _bare(text: str) -> str:
    """Without the spaces and marks that wrapping moves or loses. A mark between two digits is part of the number."""
    return re.sub(r"(?<!\d)[\W_]|[\W_](?!\d)", "", "".join(text.split()))


def _nearest(printed: str, options: Iterable[str]) -> list[str]:
    """The options that are `printed` but for the fewest dropped letters, one in eight at most."""
    losses = {option: dropped(_bare(printed), _bare(option)) for option in options}
    fair = {option: n for option, n in losses.items() if n is not None and n <= (len(option) + 4) // 8}
    return [option for option, n in fair.items() if n == min(fair.values())]


def _named(item: Wanted, names: Sequence[Named], keys: Sequence[str], path: str) -> list[str]:
    """The SKUs whose whole name is the description. Specs never choose a sibling of another name."""
    key = fold(_bare(item.description))
    near = process.extract(key, keys, scorer=LCSseq.similarity, score_cutoff=len(key), limit=None)
    holding = [names[at] for _, _, at in near]
    spellings = _nearest(item.description, {named.name for named in holding})
    if len(spellings) != 1:
        raise broken(path, item.line, f"{quoted(item.description)} is not the name of one product of the catalogue")
    return [named.id for named in holding if named.name == spellings[0]]


def _conflicts(item: Wanted, product: Product, path: str) -> list[str]:
    """The specs that the product does not meet. A difference that noise could have made needs the sender's note."""
    certain, doubtful = list[str](), list[str]()
    for label, printed in item.specs:
        keys = _nearest(label, product.properties)
        if len(keys) != 1:
            doubtful.append(label)
            continue
        value = product.properties[keys[0]]
        true = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        if not _same(printed, true):
            (doubtful if _may_be_noise(printed, true) else certain).append(label)
    if doubtful and not (certain or item.noted):
        raise broken(
            path, item.line, f"the spec {quoted(doubtful[0])} either conflicts with {product.sku} or is damaged"
        )
    return certain or doubtful


def _same(printed: str, true: str) -> bool:
    if all(re.fullmatch(r"-?\d{1,15}(\.\d{1,2})?", text) for text in (printed.replace(",", "."), true)):
        return float(printed.replace(",", ".")) == float(true)
    return fold(_bare(printed)) == fold(_bare(true))


def _may_be_noise(printed: str, true: str) -> bool:
    """A letter lost, or a stray word gained."""
    words, wanted = printed.casefold().split(), true.casefold().split()
    gained = len(words) > len(wanted) and set(wanted) <= set(words) and "not" not in words
    return gained or bool(_nearest(printed, [true]))
