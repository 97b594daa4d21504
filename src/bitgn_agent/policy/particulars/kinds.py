"""Every kind of name that is known for an occasion."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import Kind
from bitgn_agent.policy.lexicon import STEPS, cue
from bitgn_agent.policy.particulars.amounts import amount_names
from bitgn_agent.policy.particulars.goods import product_names
from bitgn_agent.policy.particulars.names import NOTHING, Names, any_of
from bitgn_agent.policy.particulars.occasion import Occasion, with_links
from bitgn_agent.shop import Shop
from bitgn_agent.shop.layout import clean, stem
from bitgn_agent.shop.records import Record, Store

_REASON = re.compile(
    r"reason(?:[ _]code)?`? (?:is |of )?`(\w+)`|`([a-z]+_[a-z]+)` (?:discount|return|reason code)", re.I
)


async def particulars(shop: Shop, occasion: Occasion, text: str) -> list[Names]:
    """Each kind of name that is known for the occasion. `text` holds the notices, whose own names are the others."""
    records = await with_links(shop, occasion.records)
    named = [(kind, stem(path)) for kind, path in shop.layout.named_in(text)]
    found = await asyncio.gather(
        _branches(shop, occasion, records, text),
        product_names(shop, occasion, records, text, named),
        _people(shop, named),
        amount_names(shop, occasion, records, text),
    )
    plain = (_step(occasion.job), _records(records, named, text), _reason(occasion, records, text))
    return [names for names in (*found, *plain, _folder(occasion, text)) if names]


def _step(job: str) -> Names | None:
    step = STEPS.get(job)
    return Names("step", step["ours"], step["others"]) if step else None


async def _branches(shop: Shop, occasion: Occasion, records: Sequence[Record], text: str) -> Names | None:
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
    towns = {store.city for store in stores} - cities
    others += towns
    # Our city alone is ours; before another district it is part of that branch's name.
    districts = any_of(name.split()[-1] for name in others if " " in name)
    pattern = rf"{any_of([*ids, *ours])}|{any_of(cities)}(?! {districts})"
    others += [] if re.search(any_of(cities), text, re.I) or not re.search(any_of(towns), text) else ["that city"]
    return Names("branch", pattern, any_of(others), any_of([*ids, *ours]))


def _branch_names(store: Store, chain: set[str]) -> list[str]:
    name = [word for word in store.name.split() if word not in chain]
    district = " ".join(word for word in name if word != store.city)
    return [store.id, store.name, " ".join(name), district]


async def _people(shop: Shop, named: Sequence[tuple[Kind, str]]) -> Names | None:
    ids = dict.fromkeys([shop.actor.id, *(id for kind, id in named if kind == "staff")])
    staff = await shop.files.records("staff", ids) if shop.actor.kind == "employee" else []
    ours = [word for r in staff if r.id == shop.actor.id for word in (r.id, *str(r.get("display_name")).split())]
    others = [name for r in staff if r.id != shop.actor.id for name in (r.id, r.get("display_name"))]
    return Names("person", any_of(ours), any_of(others), any_of(ours)) if ours else None


def _records(records: Sequence[Record], named: Sequence[tuple[Kind, str]], text: str) -> Names | None:
    """Records, customers, cards and 3DS statuses. Another's code is known by having the shape of one of ours."""
    codes = {str(v) for r in records for key, v in r.data.items() if key.endswith(("id", "fingerprint")) and v}
    codes |= {str(status) for record in records if (status := record.get("three_ds.status"))}
    shapes = {_shape(code) for code in codes if re.fullmatch(r"\w*[a-z]\D*\d+", code, re.I)}
    stores = {_shape(str(record.get("store_id"))) for record in records}
    alike = {word for word in re.findall(r"[\w-]+", text) if _shape(word) in shapes - stores}
    others = alike | {id for kind, id in named if kind in ("basket", "payment", "return")}
    others = {code for code in others if code.lower() not in map(str.lower, codes)}
    return Names("record", any_of(codes), any_of(others)) if records else None


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", code.lower())


def _reason(occasion: Occasion, records: Sequence[Record], text: str) -> Names | None:
    ours = {occasion.reason, *(str(record.get("reason_code") or "") for record in records)} - {""}
    stated = {"".join(pair) for pair in _REASON.findall(text)} | set(occasion.reasons)
    spelt = any_of(form for reason in ours for form in (reason, reason.replace("_", " "), reason.replace("_", "-")))
    return Names("reason", spelt, any_of(stated - ours), spelt) if ours else None


def _folder(occasion: Occasion, text: str) -> Names | None:
    if not occasion.folder:
        return None
    folder = clean(occasion.folder) + "/"
    paths = set(re.findall(r"(?<![\w/])(?:/[\w.-]*\w)+(?![\w/-]*[*<{])", text)) - {"/bin", "/docs"}
    ours = {path for path in paths if folder.startswith(path) or path.startswith(folder.rstrip("/"))}
    others = {path for path in paths - ours if not path.startswith(("/docs/", "/bin/"))}
    return Names("folder", "|".join(rf"{re.escape(path)}(?![\w/-]*\w)" for path in ours) or NOTHING, any_of(others))
