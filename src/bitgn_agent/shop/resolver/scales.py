"""Comparisons within a family: larger, above 160 mm, standard, plainest."""

import statistics
from collections import Counter
from collections.abc import Collection, Sequence

from bitgn_agent.shop.resolver.description import COVERS, Bound
from bitgn_agent.shop.resolver.facts import STATED, Facts
from bitgn_agent.shop.resolver.knowledge import Scale, knowledge
from bitgn_agent.shop.resolver.terms import BATTERIES, Term

Pool = list[Facts]

RUNNER_UP = "runnerup"
"""The cue for "second largest" and "one size down from the longest"."""


def within(bound: Bound, pool: Pool, family: Pool, said: Collection[Term]) -> Pool | None:
    """The variants on the wanted side of a figure, or None if the family has no such measure."""
    labels = [label for v in family for label, size in v.measures.items() if bound.limit.unit in ("", size.unit)]
    labels = [label for label in labels if label != "price" or bound.limit.unit]
    labels = [label for label in labels if bound.about in {*label.split(), *knowledge().cues(label)}] or labels
    least = [label for label in labels if label.startswith("min ")] if bound.relation == COVERS else []
    # A torque wrench has a lower end too.
    floor = Bound("atmost", bound.limit)
    pool = [v for v in pool if all(floor.admits(v.measures[label]) for label in least if label in v.measures)]
    labels = [label for label in labels if label not in least]
    # Of a hose's two lengths, "above 20 m" is about the one that it divides.
    labels.sort(key=lambda x: -len({bound.admits(v.measures[x]) for v in family if x in v.measures}))
    naming = {label: _naming(label, set(said) - family[0].kind) for label in labels}
    named = [label for label in labels if naming[label] == max(naming.values())]
    label = _likeliest([label for label in named if _varies(label, family)] or named, said)
    if label is None:
        return None
    label = _fullest(label, family)
    return [v for v in pool if label in v.measures and bound.admits(v.measures[label])]


def along(scale: Scale, pool: Pool, family: Pool, said: Collection[Term], several: bool) -> Pool | None:
    """The variants at the wanted end of a scale, or None if nothing measures it.

    With `several`, "larger" means the larger half of the family, and at most two sizes of it.
    """
    label = _measure(scale, pool, said) or _measure(scale, family, said)
    if label is None:
        return None
    typical, label = scale.typical.get(label), _fullest(label, family)
    sizes = sorted({v.measures[label].value for v in pool if label in v.measures}, reverse=scale.direction > 0)
    if not scale.direction:
        kept = sizes[1:-1]
        if not kept:
            if typical is None:
                return pool if several else None
            kept = sorted(sizes, key=lambda size: abs(size - typical))[:1]
    elif several and not scale.extreme:
        middle = statistics.median({v.measures[label].value for v in family if label in v.measures})
        kept = [size for size in sizes if (size - middle) * scale.direction >= 0][:2]
        kept = sizes[:1] if not kept or (kept == sizes and sizes[-1] == middle) else kept
    else:
        kept = sizes[1:2] if RUNNER_UP in said else sizes[:1]
    return [v for v in pool if label in v.measures and v.measures[label].value in kept] or pool


def standard(family: Pool, said: Collection[Term] = ()) -> Pool:
    """The variants that are called standard, else those with the traits that most share, else the plainest."""
    if called := [v for v in family if v.support("standard")]:
        return called
    for label in family[0].measures:  # "standard noise", "standard length"
        sizes = [v.measures.get(label) for v in family]
        commonest = statistics.mode(sizes)
        if label.split()[0] in set(said) - family[0].kind and len(family) > sizes.count(commonest) > 1:
            return [v for v, size in zip(family, sizes, strict=True) if size == commonest]
    usual = Counter(trait for v in family for trait in v.traits.items())
    shared = [trait for trait, count in usual.items() if len(family) > count > len(family) / 2]
    return [v for v in family if all(trait in v.traits.items() for trait in shared)] if shared else plainest(family, ())


def extras(variant: Facts, pool: Pool, said: Collection[Term]) -> set[Term]:
    """What sets a variant apart from others of the pool, and was not asked for."""
    asked = {term if isinstance(term, str) else term.number for term in said} | variant.kind | knowledge().vague
    unasked = [term for term in variant.details if (term if isinstance(term, str) else term.number) not in asked]
    holders = {term: sum(other.support(term) >= STATED for other in pool) for term in unasked}
    # A property's commonest value is no extra, unless the name makes a point of it.
    return {t for t, count in holders.items() if count <= (len(pool) - 1 if t in variant.name else len(pool) / 2)}


def plainest(pool: Pool, said: Collection[Term]) -> Pool:
    """The variants with the fewest extras, first in their names. A figure is no extra: every variant has some size."""

    def richness(variant: Facts) -> tuple[int, int]:
        words = {term for term in extras(variant, pool, said) if isinstance(term, str)} - {"body"}
        return len(words.intersection(variant.name)), len(words)

    least = min(map(richness, pool), default=None)
    return [v for v in pool if richness(v) == least]


def _varies(label: str, pool: Pool) -> bool:
    return len({v.measures[label].value for v in pool if label in v.measures}) > 1


def _fullest(label: str, family: Pool) -> str:
    """The label under which most variants give this same measure: a name may leave out what a property states."""
    having = [v for v in family if label in v.measures]
    same = [other for other in having[0].measures if all(v.measures.get(other) == v.measures[label] for v in having)]
    return max([label, *same], key=lambda other: sum(other in v.measures for v in family))


def _measure(scale: Scale, pool: Pool, said: Collection[Term]) -> str | None:
    """The label of the measure that a comparison is about."""
    sizes = {label: size for v in pool for label, size in v.measures.items()}
    labels = [label for label in sizes if _varies(label, pool)]
    if scale.named:
        return _likeliest([label for label in labels if _naming(label, said)], said)
    if scale.about:
        fitting = [label for word in scale.about for label in labels if word in (*label.split(), sizes[label].unit)]
        if fitting or "size" not in scale.about:
            return _likeliest(fitting, said)
    # A large battery is one of many amp hours, however many of them there are.
    labels.sort(key=lambda label: (label != "ah", label == BATTERIES))
    if "ah" in labels and "battery" in said:
        return "ah"
    counts = [x for x in labels if sizes[x].unit == "piece" and not {"pack", "box"}.isdisjoint(said)]
    return _likeliest(counts or [x for x in labels if x != "price"], said)


def _likeliest(labels: Sequence[str], said: Collection[Term]) -> str | None:
    """The first label, unless the description names another."""
    return max(labels, key=lambda label: _naming(label, said), default=None)


def _naming(label: str, said: Collection[Term]) -> int:
    """How plainly these words name a measure. Its own words count for more than lay ones."""
    known = knowledge()
    telling = set(said) - known.loose - {"after"}
    return 2 * len(telling.intersection(label.split())) + len(telling.difference(known.scales) & known.cues(label))
