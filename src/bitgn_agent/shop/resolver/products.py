"""From a description to SKUs: the family first, then its variants, then any claim about them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from bitgn_agent.shop.records import Named, Product
from bitgn_agent.shop.resolver.attributes import holds, names_a_key, spelt_out, statements
from bitgn_agent.shop.resolver.description import parse
from bitgn_agent.shop.resolver.facts import facts_of
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.index import index_of
from bitgn_agent.shop.resolver.lines import line_of
from bitgn_agent.shop.resolver.prose import resolve_prose
from bitgn_agent.shop.resolver.resolution import Many, NoMatch, One, Resolution, Unsure, found, ids_of
from bitgn_agent.shop.resolver.spelling import MAX_LENGTH, unaccented
from bitgn_agent.shop.resolver.story import is_wordy, story_of

_CLAIM = re.compile(r"(?i),? and (?:it |also )?(?:has|is|supports) ")


def shortlist(description: str, names: Sequence[Named], excluded: Sequence[str] = ()) -> list[str]:
    """The few SKUs whose records `resolve_product` needs: the whole of each family that the description may mean."""
    if len(description) > MAX_LENGTH:
        return []
    text = _parts(description)[0]
    if skus := _skus(text, names):
        return skus
    if (line := line_of(text)) and (members := line.members(names)):
        return members
    index = index_of(names)
    story = story_of(text, index)
    named = story.description if story.is_told else text
    return index.candidates(parse(named, index.vocabulary, index.brands), excluded)


def resolve_product(
    description: str, products: Sequence[Product], names: Sequence[Named], excluded: Sequence[str] = ()
) -> Resolution:
    """The products that a description means, given the records of its shortlist and the catalogue's names."""
    if len(description) > MAX_LENGTH:
        return Unsure(())
    barred = {p.sku for p in products if p.sku.lower() in map(str.lower, excluded)}
    text, *claims = _parts(description)
    named = _resolve(text, products, names, barred)
    if claims and isinstance(named, Unsure) and not isinstance(named.leaning, NoMatch):
        return Unsure(named.ids)
    if not isinstance(named, One | Many):
        return named
    claims += spelt_out(text, products)
    if not claims:
        return named
    meant = [product for product in products if product.sku in ids_of(named)]
    true = [p.sku for p in meant if all(_is_true(claim, p, products, names) for claim in claims)]
    return found(true) if true else NoMatch(checked=ids_of(named)[0])


def _parts(description: str) -> list[str]:
    """What names the product, then each claim about it."""
    text = re.sub(r"[^\S\n]+", " ", description).strip()
    parts = _CLAIM.split(text)
    # In "one that is cordless and has a case", the second half names the product as much as the first.
    return [text] if is_wordy(parts[0]) else parts


def _skus(text: str, names: Sequence[Named]) -> list[str]:
    """The SKU that the text is, give or take a label and quotes."""
    bare = re.sub(r"^(?:(?:the|product|item|sku)\b[ :#]*)*", "", unaccented(text).lower()).strip(" .,'\"`")
    return [named.id for named in names if named.id.lower() == bare]


def _resolve(text: str, products: Sequence[Product], names: Sequence[Named], barred: Collection[str]) -> Resolution:
    known = [*names, *(Named(p.sku, p.name, p.path) for p in products)]
    if skus := _skus(text, known):
        return found(sku for sku in skus if sku not in barred)
    line = line_of(text)
    if line and line.members(known) and names_a_key(line.attributes, products):
        return line.resolve([product for product in products if product.sku not in barred])
    variants = defaultdict(list)
    for product in products:
        variants[product.family_id or product.kind_id + product.brand].append(facts_of(product))
    return resolve_prose(text, [Family(family) for family in variants.values()], index_of(names), barred)


def _is_true(claim: str, product: Product, products: Sequence[Product], names: Sequence[Named]) -> bool:
    """Test a claim on the properties; one in free words is true if it describes the product further."""
    if names_a_key(claim, products):
        return all(holds(statement, product) for statement in statements(claim, products))
    further = _resolve(f"{product.name}, {claim}", products, names, ())
    return isinstance(further, One | Many) and product.sku in ids_of(further)
