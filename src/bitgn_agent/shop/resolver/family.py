"""The variants of one product, and which of them a word or a wish is true of."""

from collections.abc import Sequence
from dataclasses import replace

from bitgn_agent.shop.resolver.description import Wish
from bitgn_agent.shop.resolver.facts import NAMED, STATED, key_words
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.scales import Pool, along, plainest, standard, within
from bitgn_agent.shop.resolver.terms import Amount, Term, amount, content

PLAIN, ALONE, STANDARD, SPECIAL = "plain", "alone", "standard", "special"


class Unclear(Exception):
    """The description can be read in more than one way."""


class Conflict(Unclear):
    """Each detail is true of some variant, but no variant has them all."""


class Family:
    """The variants of one product."""

    def __init__(self, variants: Pool) -> None:
        self.variants = variants
        self.kind = variants[0].kind
        self.digital = any(v.digital for v in variants)

    def firm_holders(self, term: Term) -> Pool:
        """The variants whose records state a term."""
        return [v for v in self.variants if v.support(term) >= STATED]

    def holders(self, term: Term, said: Sequence[Term] = ()) -> Pool:
        """The variants that a term is true of, among the other terms said."""
        having = [v for v in self.variants if v.support(term)]
        if isinstance(term, Amount):
            # In "XP 30" beside an "XP 20", 30 is the battery's model, whatever else holds 30 litres.
            models = {v: v.measures[label] for v in self.variants if (label := f"after {term.after}") in v.measures}
            coded = term.after not in knowledge().vocabulary or term.after in knowledge().standards
            if (len(set(models.values())) > 1 and coded) or (
                term.after == "size" and len(models) == len(self.variants)
            ):
                return [v for v, model in models.items() if model.number == term.number]
            return self.firm_holders(term) or ([] if self._is_model_number(term) else having)
        if term in (STANDARD, SPECIAL) and not having:
            usual = standard(self.variants, said)
            return usual if term == STANDARD else [v for v in self.variants if v not in usual] or self.variants
        if term in knowledge().materials and having == self.variants:
            return self._made_of(term, said) or having
        if not having and (rivals := self.rivals(term)):
            unmarked = term in knowledge().unmarked
            return [v for v in self.variants if v not in rivals and (unmarked or term in v.background)]
        return having or [v for v in self.variants if term in v.background]

    def rivals(self, term: Term) -> Pool:
        """The variants that a term is false of, as "cordless" is of a corded one."""
        others = {word for group in knowledge().rivals if term in group for word in group if word != term}
        return [v for v in self.variants if any(v.support(word) for word in others)]

    def accounts_for(self, term: Term) -> bool:
        """Whether a term means something when said of this family."""
        known = knowledge()
        return term in known.vague or term in known.scales or self.means_plain(term) or bool(self.holders(term))

    def only_suggests(self, term: Term) -> bool:
        """Whether these are goods that go well with the family, like a drill's bits, but are in none of its records."""
        known = knowledge()
        if not isinstance(term, str) or not (term in known.goods or term == "charger"):
            return False
        labels = {label for v in self.variants for label in (*v.measures, *v.traits)}
        measured = any(term in key_words(label) or term in known.cues(label) for label in labels)
        return not (measured or any(v.support(term) for v in self.variants))

    def means_plain(self, term: Term) -> bool:
        """Whether a term asks for no extras. "On its own" does, unless there is a battery to go without."""
        return term == PLAIN or (
            term == ALONE and not any(v.support("battery") or v.support(term) for v in self.variants)
        )

    def filters(self, terms: Sequence[Term]) -> list[Term]:
        """The terms that a variant has or lacks, figures first and words like "kit" last."""
        known = knowledge()

        def idle(term: Term) -> bool:
            if term in known.vague:
                return not 0 < sum(v.support(term) == NAMED for v in self.variants) < len(self.variants)
            if term in known.activities:
                return self._goes_without_saying(term)
            return term == PLAIN or self.compares(term)

        return sorted((t for t in terms if not idle(t)), key=lambda term: (self._yields(term), isinstance(term, str)))

    def fitting(self, wish: Wish, pool: Pool, several: bool = False) -> Pool:
        """The variants of the pool that have all that a wish names."""
        for bound in wish.bounds:
            if (inside := within(bound, pool, self.variants, wish.terms)) is None:
                raise Unclear
            pool = inside
        stated = True
        for term in self.filters(wish.terms):
            having = self.holders(term, wish.terms)
            if narrowed := [v for v in pool if v in having]:
                stated &= narrowed == pool or self._is_stated(term)
                pool = narrowed
            elif having and (not self._yields(term) or (term in wish.included and self._is_a_part(term))):
                if any(isinstance(t, Amount) and t.unit for t in wish.terms) and self.firm_holders(term):
                    return []
                raise Conflict if stated and self._is_stated(term) else Unclear
        if "battery" in wish.included.intersection(wish.terms):
            # A record may leave a battery unsaid, but a bare body or a corded tool has none.
            powered = [v for v in pool if v.support("battery") or not (v.support("body") or v.support("corded"))]
            if pool and not powered:
                raise Conflict
            pool = powered
        comparisons = {at: term for at, term in enumerate(wish.terms) if isinstance(term, str) and self.compares(term)}
        for at, term in comparisons.items():
            # In "the wider bore in the shorter length", each word has its own measure.
            said = [t for i, t in enumerate(wish.terms) if i - 1 == at or i - 1 not in comparisons]
            if pool and self._belies(pool, term, said):
                raise Unclear
            if len(pool) > 1:
                if (end := along(knowledge().scales[term], pool, self.variants, said, several)) is None:
                    raise Unclear
                pool = end
        return pool

    def ruled_out(self, wish: Wish) -> Pool:
        """The variants that have all that a denial names; if none has, those with any of it."""
        known = knowledge()
        having = {term: self._deniable(term) for term in self.filters(wish.terms)}
        exact = {term: pool for term, pool in having.items() if term not in known.loose}
        if not all(pool for term, pool in exact.items() if isinstance(term, Amount)):
            return []
        sets = [pool for pool in exact.values() if 0 < len(pool) < len(self.variants)]
        relative = [term for term in wish.terms if term == PLAIN or self.compares(term)]
        if not (sets or relative or wish.bounds):
            sets = [pool for pool in having.values() if pool] if all(exact.values()) else []
            return [v for v in self.variants if sets and all(v in pool for pool in sets)]
        pool = [v for v in self.variants if all(v in pool for pool in sets)]
        if not pool:
            return [v for v in self.variants if any(v in pool for pool in sets)]
        pool = self.fitting(Wish([term for term in wish.terms if term not in exact], wish.bounds), pool)
        return plainest(pool, wish.terms) if PLAIN in wish.terms else pool

    def denies(self, term: Term, said: Sequence[Term]) -> bool:
        """Whether every record says that it lacks the feature which this term names."""
        telling = term in knowledge().features or frozenset([term]) in knowledge().suggests
        return all(any(term in lack and (telling or lack <= set(said)) for lack in v.lacks) for v in self.variants)

    def is_flagged(self, term: Term) -> bool:
        """Whether some record says outright that it lacks this."""
        return any(term in lack for v in self.variants for lack in v.lacks)

    def is_legible(self) -> bool:
        """Whether each word that tells the variants apart is known, so that none can stand for a feature."""
        own = {t for v in self.variants for t in v.details if len(self.firm_holders(t)) < len(self.variants)}
        return all(term in knowledge().vocabulary for term in own if isinstance(term, str) and len(term) > 2)

    def _made_of(self, material: Term, said: Sequence[Term]) -> Pool:
        """Where all have a steel frame, the "metal" ones are those with a steel tray, unless the frame is named."""
        known = knowledge()
        if self.kind & known.consumables or all(material in v.name for v in self.variants):
            return []  # It is what they work on.
        words = {material} | {
            word for cause, effects in known.suggests.items() if material in effects for word in cause
        }
        holders = {
            key: [v for v in self.variants if words.intersection(content(v.traits.get(key, "")))]
            for key in self.variants[0].traits
        }
        named = [pool for key, pool in holders.items() if pool and known.parts.intersection(key_words(key), said)]
        varying = [pool for pool in holders.values() if 0 < len(pool) < len(self.variants)]
        return next(iter(named or varying), [])

    def _is_a_part(self, term: Term) -> bool:
        """Whether some variants plainly come with this, as a set does with sockets."""
        keyed = all(any(term in key_words(key) for key in (*v.traits, *v.measures)) for v in self.variants)
        return bool(self.firm_holders(term)) and not (keyed or knowledge().is_slight(term) or term in self.kind)

    def _belies(self, pool: Pool, word: str, said: Sequence[Term]) -> bool:
        """Whether the variants left are the very opposite of this: the smallest, where "large" is said."""
        scale = knowledge().scales[word]
        opposite = along(replace(scale, direction=-scale.direction), self.variants, self.variants, said, several=False)
        return bool(scale.direction) and not scale.extreme and opposite == pool != self.variants

    def _is_stated(self, term: Term) -> bool:
        """Whether the records tell who has a term: in so many words, or by a word that means little else."""
        causes = [cause for cause, effects in knowledge().suggests.items() if term in effects]
        return (
            self.is_flagged(term)
            or bool(self.firm_holders(term))
            or (0 < len(causes) < 4 and any(v.support(term) for v in self.variants))
        )

    def _is_model_number(self, size: Amount) -> bool:
        """Whether a size only echoes the model, as 6 Ah does a "TX 6" that comes with 4 or 8 Ah."""
        sizes = {own.value for v in self.variants for own in v.amounts if own.unit == size.unit}
        return bool(sizes) and size.value not in sizes and all(amount(size.number) in v.name for v in self.variants)

    def _deniable(self, term: Term) -> Pool:
        """The variants that "without" this term rules out. Every saw may be said to have a blade, but none is meant."""
        idle = self._goes_without_saying(term) and not any(v.support(term) for v in self.variants)
        firm = self.firm_holders(term) if isinstance(term, str) else []
        return [] if idle else firm or self.holders(term)

    def _goes_without_saying(self, term: Term) -> bool:
        return all(term in v.background for v in self.variants)

    def _yields(self, term: Term) -> bool:
        """Whether a term gives way when it contradicts the others."""
        faint = isinstance(term, str) and not any(v.support(term) for v in self.variants)
        sort = term in knowledge().materials or any(term in group for group in knowledge().rivals)
        sort |= self.is_flagged(term) and term not in knowledge().goods | knowledge().parts
        idle = self._goes_without_saying(term) and not (sort and self.firm_holders(term))
        return faint or idle or term in knowledge().loose or term in knowledge().vague

    def compares(self, term: Term) -> bool:
        """Whether "long" or "compact" is a comparison here, rather than a word of some variants' records."""
        return term in knowledge().scales and not any(v.support(term) for v in self.variants)
