"""How a notice could name products: by SKU, family, kind or brand."""

import asyncio
import re
from collections.abc import Sequence

from bitgn_agent.core.request import Kind
from bitgn_agent.policy.lexicon import known, words
from bitgn_agent.policy.particulars.names import NOTHING, Names, any_of
from bitgn_agent.policy.particulars.occasion import Occasion, skus_at_hand
from bitgn_agent.shop import Shop
from bitgn_agent.shop.records import Product, Record


async def product_names(
    shop: Shop, occasion: Occasion, records: Sequence[Record], text: str, named: Sequence[tuple[Kind, str]]
) -> Names | None:
    """A request's own words can show that a notice is about its product; only its record, that it is about another."""
    said = [word for word in re.findall(r"\w{3,}", occasion.product) if not words(word) <= known("common", "vague")]
    telling = any_of(word + end for word in said for end in ("", "s"))
    skus = await skus_at_hand(shop, occasion, records)
    if skus is None:
        return Names("product", NOTHING, telling=telling)
    products = await shop.products(skus) if skus else []
    if not products:
        return None
    names = {name for product in products for name in _names_of(product)}
    same, alike = _product_codes(products, text)
    ours, listed = any_of(names | same), {id for kind, id in named if kind == "product"}
    telling = telling if occasion.product else ours
    if not text:  # with no notice, there are no others to look up
        return Names("product", ours, telling=telling)
    near, kinds = await asyncio.gather(shop.product_names(text), _kinds(shop, products))
    theirs = [name for each in near if (name := each.name.split()) and name[0] in text and name[0] not in names]
    # "That brand" is somebody else's only where the text gives no product that could be of ours.
    groups = ["that family"] * bool(alike and not listed) + ["that brand"] * bool(theirs and not alike and not listed)
    others = f"{any_of(groups)}|{any_of((alike | listed) - names - same)}|{_branded(theirs)}|{kinds}"
    return Names("product", ours, others, telling)


def _names_of(product: Product) -> list[str]:
    nouns = [word.removesuffix("s") + end for word in product.kind_id.split("-")[-1:] for end in ("", "s")]
    return [
        product.sku,
        product.family_id,
        product.kind_id,
        *product.name.split()[:1],
        *product.brand.split()[:1],
        *nouns * bool(product.kind_id),
    ]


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
    return any_of(name + end for name in names for end in ("", "s"))


def _branded(names: Sequence[Sequence[str]]) -> str:
    """A pattern for these products' brands where they stand for their goods, and not for the firm."""
    nouns = {"product", "item", "tool", "SKU", "stock", *(word for name in names for word in name[1:] if len(word) > 1)}
    nouns = {noun + end for noun in nouns if not words(noun) <= known("vague") - words("tool") for end in ("", "s")}
    brand = any_of(name[0] for name in names)
    return rf"{brand}(?:(?:,| or| and){{1,2}} {brand}){{0,5}}(?: (?:\d+ )?{any_of(nouns)}){{1,7}}"
