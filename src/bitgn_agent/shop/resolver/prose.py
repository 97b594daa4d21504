"""Which family a description in free words is about, and whether every word of it is accounted for."""

import re
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass

from bitgn_agent.shop.resolver.absence import is_absent
from bitgn_agent.shop.resolver.circumstances import may_be_a_detail, suited
from bitgn_agent.shop.resolver.description import Description, parse, parsed
from bitgn_agent.shop.resolver.facts import Facts
from bitgn_agent.shop.resolver.family import Family, Unclear
from bitgn_agent.shop.resolver.index import Index
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.lines import line_of
from bitgn_agent.shop.resolver.naming import identifies, names_line
from bitgn_agent.shop.resolver.resolution import Many, NoMatch, One, Resolution, Unsure, found, ids_of, unsure
from bitgn_agent.shop.resolver.scales import Pool
from bitgn_agent.shop.resolver.senses import misfit, sensed
from bitgn_agent.shop.resolver.story import Story, is_wordy, opens_tersely, story_of
from bitgn_agent.shop.resolver.strays import Weight, are_harmless, has_idle_clause, weigh
from bitgn_agent.shop.resolver.terms import Amount, Term, content
from bitgn_agent.shop.resolver.variants import choose

_NEAR_TIE = 0.25
_CLIPPED = re.compile(r"(?i)[\d.]+-?[a-z]")  # 24l, 19-piece
_REFERS_BACK = re.compile(
    r"(?i)\b(?:enough|suitable|right one|do the job|the same|(?:has|have|with) (?:them|those)"
    r"|th(?:at|is|ose|em)(?: \w+)?$)\b"
)


def resolve_prose(text: str, families: Sequence[Family], index: Index, excluded: Collection[str]) -> Resolution:
    """The variants that a description means among these families.

    It is first read as a catalogue's shorthand, where every word counts, and failing that as a customer's own words.
    """
    stated = {word for f in families for v in f.variants for word in (*v.words, *v.background)}
    shelf = _Shelf(families, index, excluded, index.vocabulary | stated)
    story = story_of(text, index)
    terse = Unsure(()) if story.is_told else shelf.as_shorthand(text)
    # A size of the job, unlike one of the goods, need not be in the catalogue.
    sized = any(not isinstance(term, str) for clause in story.circumstances for term in content(clause))
    loose = is_wordy(text) or ((sized or " for " in text) and not line_of(text))
    if isinstance(terse, One | Many) or (isinstance(terse, NoMatch) and not loose):
        return terse
    answer = shelf.as_told(story)
    if isinstance(answer, Many) and story.is_told and opens_tersely(text):
        # "24 litres: Acme Air 240. I can count." is shorthand with a remark.
        terse = shelf.as_shorthand(text)
        return terse if isinstance(terse, One) and terse.id in answer.ids else answer
    if isinstance(answer, NoMatch):
        return unsure((v.sku for f in families for v in f.variants if v.sku not in excluded), answer)
    return answer


@dataclass(frozen=True, slots=True)
class _Shelf:
    """The families that a description is held against, and their words."""

    families: Sequence[Family]
    index: Index
    excluded: Collection[str]
    words: frozenset[str]

    def as_shorthand(self, text: str) -> Resolution:
        if not isinstance(read := self._read(text), tuple):
            return read
        description, family = read
        prose = description.wanted.definite and not is_wordy(text)
        browsing = description.terms[0] == family.variants[0].name[0]
        description.literal = not (
            prose or browsing or _CLIPPED.match(text) or names_line(description, family) or self.excluded
        )
        answer = choose(description, family, self.excluded)
        if has_idle_clause(description, family, _variants(answer, family)):
            return self._doubt([family])
        strays = _strays(description, family)
        if not strays or (browsing and knowledge().everyday.issuperset(strays)):
            return answer
        harmless = isinstance(answer, One) and are_harmless(
            strays, description, family, _variants(answer, family)[0], self.index
        )
        return answer if harmless else self._doubt([family])

    def as_told(self, story: Story) -> Resolution:
        if not isinstance(read := self._read(story.description), tuple):
            return read
        description, family = read
        description.literal = True
        answer = choose(description, family, self.excluded)
        if isinstance(answer, Unsure | NoMatch):
            return answer
        described, said = _variants(answer, family), description.mentioned + description.denied
        try:
            if any(map(family.compares, description.mentioned)):
                # "I have a 1500 W kettle: the lightest generator" is the lightest that runs it.
                able = suited(family.variants, story.circumstances, said, family, self.words, firmly=True)
                described = _variants(choose(description, family, self.excluded, able), family)
            chosen = suited(described, story.circumstances, said, family, self.words)
        except Unclear:
            return self._doubt([family])
        explained = chosen != described
        # Circumstances that are told, and all that there is to go by, were meant to choose.
        relied_on = _REFERS_BACK.search(story.description) or chosen == family.variants
        dangles = len(chosen) > 1 and relied_on and any(map(self._says_something, story.circumstances))
        weight = weigh(_strays(description, family), description, family, chosen, self.index, explained)
        if (
            not chosen
            or weight == Weight.HEAVY
            or (not explained and (dangles or has_idle_clause(description, family, chosen)))
        ):
            return self._doubt([family])
        answer = found(v.sku for v in chosen)
        loose_end = any(may_be_a_detail(clause, family) for clause in story.circumstances)
        return answer if weight == Weight.NONE and not loose_end else self._doubt([family], answer)

    def _read(self, text: str) -> tuple[Description, Family] | NoMatch | Unsure:
        """The one family that a text is about, and the text in that family's words; or else the answer."""
        description = parse(text, self.words, self.index.brands)
        scores = {family: _score(description, family, self.excluded) for family in self.families}
        best = [family for family, score in scores.items() if score > max(scores.values()) - _NEAR_TIE]
        if len(best) == 1:
            description = parsed(sensed(description, best[0]), self.words, self.index.brands)
        if is_absent(text, description, best, self.index):
            return NoMatch()
        if len(best) != 1 or not identifies(description, best[0]):
            return self._doubt(best)
        [family] = best
        akin = _kinship(set(description.mentioned) - description.attached, family) >= 0
        if not (akin or names_line(description, family)):
            return self._doubt(best)
        if (wrong := misfit(description, family)) is not False:
            return NoMatch() if wrong else self._doubt(best)
        understood = all(_is_understood(term, family) for term in description.denied)
        return (description, family) if understood else self._doubt(best)

    def _says_something(self, clause: str) -> bool:
        known = knowledge()
        return any(term not in known.everyday and not known.is_slight(term) for term in content(clause))

    def _doubt(self, families: Sequence[Family], leaning: Resolution | None = None) -> Unsure:
        return unsure((v.sku for f in families for v in f.variants if v.sku not in self.excluded), leaning)


def _strays(description: Description, family: Family) -> list[Term]:
    extras = {term for term in description.attached if family.only_suggests(term)}
    return [term for term in description.mentioned if term in extras or not family.accounts_for(term)]


def _variants(answer: Resolution, family: Family) -> Pool:
    return [] if isinstance(answer, Unsure) else [v for v in family.variants if v.sku in ids_of(answer)]


def _score(description: Description, family: Family, excluded: Collection[str]) -> float:
    """How well the best variant fits, less what the family can't account for."""
    said = set(description.mentioned)
    fit = max(sum(_evidence(term, variant) for term in said) for variant in family.variants)
    # A size that the family lacks leaves it the right family; a strange word does not.
    strays = set(_strays(description, family))
    strange = sum(2 if isinstance(term, str) and term not in knowledge().everyday else 0.5 for term in strays)
    denied = sum(0 < len(family.holders(term)) < len(family.variants) for term in set(description.denied))
    hinted = any(v.sku in excluded for v in family.variants)
    return fit - strange + 0.3 * denied + _kinship(said - description.attached, family) + hinted


def _evidence(term: Term, variant: Facts) -> float:
    support = max(variant.support(term), 0.4 * (term in variant.background))
    return 0.3 * support if knowledge().is_slight(term) else support


def _kinship(said: Set[Term], family: Family) -> float:
    """Whether the goods named are the family's kind: "the Acme drill" is not the drill bits, nor its bits the drill."""
    goods = family.kind & knowledge().goods
    if not goods:
        return 0.4 * bool(family.kind & said)
    named = {kind for kind in goods for term in said & knowledge().goods if kind.endswith(str(term))}
    if named:  # A chainsaw is a saw.
        return (0.8 if named & said else 0.4) * len(named) / len(goods)
    parts = [term for term in said & knowledge().goods if family.firm_holders(term)]
    return -1 if parts and not family.digital else 0


def _is_understood(denied: Term, family: Family) -> bool:
    """A denial may name what the family never has, if the word itself is known."""
    return isinstance(denied, Amount) or denied in knowledge().vocabulary or family.accounts_for(denied)
