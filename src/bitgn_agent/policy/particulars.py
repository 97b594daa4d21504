"""The names by which a notice could speak of the case at hand, and those by which it would speak of another."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import Kind
from bitgn_agent.policy.lexicon import SCOPES, STEPS, cue, known, words
from bitgn_agent.shop import Shop
from bitgn_agent.shop.layout import clean, stem
from bitgn_agent.shop.records import Product, Record, Store, lookup
from bitgn_agent.shop.resolver import One

_NOTHING = "(?!)"
_REASON = re.compile(
    r"reason(?:[ _]code)?`? (?:is |of )?`(\w+)`|`([a-z]+_[a-z]+)` (?:discount|return|reason code)", re.I
)
_AMOUNT = re.compile(
    r"\b(?:over|above|exceeding|more than) "
    r"(?:(?:EUR|€) ?(\d{1,7}(?:,\d{3}){0,2})|(\d{1,7}(?:,\d{3}){0,2}) (?:EUR|euros?))(?:\.00)?\b(?![.,]\d)",
    re.I,
)


@dataclass(frozen=True)
class Occasion:
    """What a job is being done on, as far as it is known."""

    job: str
    records: Sequence[Record] = ()
    store: str = ""
    """The branch that a question names."""
    product: str = ""
    """The request's own words for a product."""
    folder: str = ""
    reason: str = ""
    reasons: Sequence[str] = ()
    """Every reason that the policy allows."""


@dataclass(frozen=True)
class Names:
    """Patterns for one kind of name, such as a branch's."""

    kind: str
    ours: str
    others: str = ""
    telling: str = _NOTHING
    """Those of ours that make a rule matter though it does not name the job."""

    @property
    def referred(self) -> str:
        """How a later sentence points back to one."""
        return SCOPES[self.kind]["referred"]

    @property
    def wider(self) -> str:
        """How a note says that it goes for more than those that it names."""
        return SCOPES[self.kind].get("wider", _NOTHING)


async def particulars(shop: Shop, occasion: Occasion, text: str) -> list[Names]:
    """Each kind of name that is known for the occasion. `text` holds the notices, whose own names are the others."""
    records = await _with_links(shop, occasion.records)
    named = [(kind, stem(path)) for kind, path in shop.layout.named_in(text)]
    found = await asyncio.gather(
        _branches(shop, occasion, records), _products(shop, occasion, records, text, named), _people(shop, named)
    )
    plain = (_step(occasion.job), _records(records, named, text), _reason(occasion, records, text))
    return [names for names in (*found, *plain, _folder(occasion, text), _amount(records, text)) if names]


async def summary(shop: Shop, occasion: Occasion) -> tuple[str, ...]:
    """The occasion for a model, a line for each thing. A record's free text is left out, since anybody may write it."""
    records = await _with_links(shop, occasion.records)
    own = await shop.files.records("staff", [shop.actor.id] if shop.actor.kind == "employee" else [])
    ids = {record.get("store_id") for record in (*records, *own)}
    stores = [store for store in await shop.stores() if store.id in ids] if ids else []
    products = await shop.products(sorted(await _skus(shop, occasion, records) or ()))
    lines = [
        f"now: {shop.now:%A %Y-%m-%d %H:%M} UTC",
        " ".join(("caller:", shop.actor.id, *(str(r.get("display_name")) for r in own), *shop.actor.roles)),
        *(f"{record.kind} {record.id}: {' '.join(_fields(record.data))}" for record in records),
        *(f"branch {store.id}: {store.name}, {store.city}" for store in stores),
        *(f"product {product.sku}: {product.name}, {product.price_cents} cents" for product in products),
    ]
    return tuple(dict.fromkeys(lines))


def _fields(data: Mapping[str, object]) -> Iterator[str]:
    for key, value in data.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from (f"{key}.{field}" for field in _fields(item))
            elif re.fullmatch(r"[\w.:+=-]{1,80}", field := f"{key}={item}"):
                yield field


def skus_of(record: Record) -> list[object]:
    """What each line of a record gives as its SKU. A record without a list of lines has none."""
    lines = record.get("lines")
    return [lookup(line, "sku") for line in lines] if isinstance(lines, list) else []


def _any(names: Iterable[object]) -> str:
    spelt = sorted({re.escape(str(name)) for name in names if name}, key=lambda name: (-len(name), name))
    return rf"(?<![\w-])(?:{'|'.join(spelt)})(?![\w-])" if spelt else _NOTHING


async def _with_links(shop: Shop, records: Sequence[Record]) -> list[Record]:
    linked = (str(record.get("payment_id")) for record in records if record.get("payment_id"))
    return [*records, *await shop.files.records("payment", linked)]


def _step(job: str) -> Names | None:
    step = STEPS.get(job)
    return Names("step", step["ours"], step["others"]) if step else None


async def _branches(shop: Shop, occasion: Occasion, records: Sequence[Record]) -> Names | None:
    ids = {record.get("store_id") for record in records} - {None}
    if occasion.store:
        with suppress(Abstain):
            ids.add((await shop.store(occasion.store)).id)
    if not ids:
        return None
    if own := await shop.record("staff", shop.actor.id):
        ids.add(own.get("store_id"))
    stores = [store for store in await shop.stores() if store.name]
    chain = set.intersection(*(set(store.name.split()) for store in stores)) if len(stores) > 1 else set()
    ours = [name for store in stores if store.id in ids for name in _branch_names(store, chain)]
    others = [name for store in stores if store.id not in ids for name in _branch_names(store, chain)]
    cities = {store.city for store in stores if store.id in ids}
    others = [name for name in others if name not in ours and not cue("compass").fullmatch(name)]
    others += [store.city for store in stores if store.city not in cities]
    # Our city alone is ours; before another district it is part of that branch's name.
    districts = _any(name.split()[-1] for name in others if " " in name)
    pattern = rf"{_any([*ids, *ours])}|{_any(cities)}(?! {districts})"
    return Names("branch", pattern, _any(others), _any([*ids, *ours]))


def _branch_names(store: Store, chain: set[str]) -> list[str]:
    name = [word for word in store.name.split() if word not in chain]
    district = " ".join(word for word in name if word != store.city)
    return [store.id, store.name, " ".join(name), district]


async def _products(
    shop: Shop, occasion: Occasion, records: Sequence[Record], text: str, named: Sequence[tuple[Kind, str]]
) -> Names | None:
    """A request's own words can show that a notice is about its product; only its record, that it is about another."""
    said = [word for word in re.findall(r"\w{3,}", occasion.product) if not words(word) <= known("common", "vague")]
    telling = _any(word + end for word in said for end in ("", "s"))
    skus = await _skus(shop, occasion, records)
    if skus is None:
        return Names("product", _NOTHING, telling=telling)
    products = await shop.products(skus) if skus else []
    if not products:
        return None
    names = {name for product in products for name in _product_names(product)}
    same, alike = _product_codes(products, text)
    branded, kinds = await asyncio.gather(_branded(shop, text, names), _kinds(shop, products))
    ours, listed = _any(names | same), {id for kind, id in named if kind == "product"}
    others = f"{_any((alike | listed) - names - same)}|{branded}|{kinds}"
    return Names("product", ours, others, telling if occasion.product else ours)


def _product_codes(products: Sequence[Product], text: str) -> tuple[set[str], set[str]]:
    """A text's SKUs, families and kinds in backticks, whole or begun: those that take in one of ours, and the rest."""
    own = {code.lower() for p in products for code in (p.sku, p.family_id, p.kind_id, p.category_id) if "-" in code}
    heads = {code.partition("-")[0] for code in own}
    found = {code for code in re.findall(r"`(\w+-[\w-]+)`", text) if code.lower().partition("-")[0] in heads}
    same = {code for code in found if any(c.startswith(code.lower()) or code.lower().startswith(c) for c in own)}
    return same, found - same


async def _kinds(shop: Shop, products: Sequence[Product]) -> str:
    """A pattern for the kinds of goods that share no word with these products."""
    ours = words(" ".join(f"{p.name} {p.kind_id} {p.properties}" for p in products).replace("_", " "))
    names = [kind.name.removesuffix("s") for kind in await shop.catalogue.kinds() if not words(kind.name) & ours]
    return _any(name + end for name in names for end in ("", "s"))


async def _skus(shop: Shop, occasion: Occasion, records: Sequence[Record]) -> set[str] | None:
    """The products at hand, or None if the request's own is not certain."""
    skus = {str(sku) for record in records for sku in skus_of(record)}
    if not occasion.product:
        return skus
    found = await shop.resolve(occasion.product)
    return skus | {found.id} if isinstance(found, One) else None


async def _branded(shop: Shop, text: str, ours: set[str]) -> str:
    """A pattern for other brands in a text, where they stand for their goods and not for the firm."""
    names = [name for each in await shop.product_names(text) if (name := each.name.split()) and name[0] in text]
    brands = _any({name[0] for name in names} - ours)
    nouns = {"product", "item", "tool", "SKU", *(word for name in names for word in name[1:] if len(word) > 2)}
    nouns = {noun + end for noun in nouns if not words(noun) <= known("vague") - words("tool") for end in ("", "s")}
    return rf"{brands}(?:(?:,| or| and){{1,2}} {brands}){{0,5}}(?: {_any(nouns)}){{1,4}}"


def _product_names(product: Product) -> list[str]:
    nouns = [word.removesuffix("s") + end for word in product.kind_id.split("-")[-1:] for end in ("", "s")]
    return [
        product.sku,
        product.family_id,
        product.kind_id,
        *product.name.split()[:1],
        *product.brand.split()[:1],
        *nouns * bool(product.kind_id),
    ]


async def _people(shop: Shop, named: Sequence[tuple[Kind, str]]) -> Names | None:
    ids = dict.fromkeys([shop.actor.id, *(id for kind, id in named if kind == "staff")])
    staff = await shop.files.records("staff", ids) if shop.actor.kind == "employee" else []
    ours = [word for r in staff if r.id == shop.actor.id for word in (r.id, *str(r.get("display_name")).split())]
    others = [name for r in staff if r.id != shop.actor.id for name in (r.id, r.get("display_name"))]
    return Names("person", _any(ours), _any(others), _any(ours)) if ours else None


def _records(records: Sequence[Record], named: Sequence[tuple[Kind, str]], text: str) -> Names | None:
    """Records, customers, cards and 3DS statuses. Another's code is known by having the shape of one of ours."""
    codes = {str(v) for r in records for key, v in r.data.items() if key.endswith(("id", "fingerprint")) and v}
    codes |= {str(status) for record in records if (status := record.get("three_ds.status"))}
    shapes = {_shape(code) for code in codes if re.fullmatch(r"\w*[a-z]\D*\d+", code, re.I)}
    stores = {_shape(str(record.get("store_id"))) for record in records}
    alike = {word for word in re.findall(r"[\w-]+", text) if _shape(word) in shapes - stores}
    others = alike | {id for kind, id in named if kind in ("basket", "payment", "return")}
    others = {code for code in others if code.lower() not in map(str.lower, codes)}
    return Names("record", _any(codes), _any(others)) if records else None


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", code.lower())


def _reason(occasion: Occasion, records: Sequence[Record], text: str) -> Names | None:
    ours = {occasion.reason, *(str(record.get("reason_code") or "") for record in records)} - {""}
    stated = {"".join(pair) for pair in _REASON.findall(text)} | set(occasion.reasons)
    spelt = _any(form for reason in ours for form in (reason, reason.replace("_", " "), reason.replace("_", "-")))
    return Names("reason", spelt, _any(stated - ours), spelt) if ours else None


def _folder(occasion: Occasion, text: str) -> Names | None:
    if not occasion.folder:
        return None
    folder = clean(occasion.folder) + "/"
    paths = set(re.findall(r"(?<![\w/])(?:/[\w.-]*\w)+(?![\w/-]*[*<{])", text)) - {"/bin", "/docs"}
    ours = {path for path in paths if folder.startswith(path) or path.startswith(folder.rstrip("/"))}
    others = {path for path in paths - ours if not path.startswith(("/docs/", "/bin/"))}
    return Names("folder", "|".join(rf"{re.escape(path)}(?![\w/-]*\w)" for path in ours) or _NOTHING, _any(others))


def _amount(records: Sequence[Record], text: str) -> Names | None:
    """A threshold that our payment passes names it, and any other names other payments."""
    paid = [record.get("amount_cents") for record in records if isinstance(record.get("amount_cents"), int)]
    bounds: Mapping[str, int] = {m[0]: 100 * int((m[1] or m[2]).replace(",", "")) for m in _AMOUNT.finditer(text)}
    others = {phrase for phrase, cents in bounds.items() if paid and max(paid) <= cents}
    ours = _any(bounds.keys() - others)
    return Names("amount", ours, _any(others) if others else "", ours if paid else _NOTHING) if bounds else None
