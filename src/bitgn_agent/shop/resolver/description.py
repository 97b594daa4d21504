"""The grammar of a product description: what it wants, what it rules out, and what it leaves open."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.terms import Amount, Term, meaningful, respelt, terms_of, tokens

# The data files turn each cue of the language into one of these words.
OPEN, NOT, NON, EXCLUDED = "unstated", "without", "non", "excluded"
EXACTLY, COVERS = "equalto", "upto"
"""The relations of "8 cm long" and of "cuts 8 cm"."""
BOUNDS = ("above", "below", "atleast", "atmost", EXACTLY, COVERS)
DIMENSIONS = frozenset(tokens("long tall high wide deep thick"))
EXTENTS = frozenset(tokens("length height width depth thickness diameter"))

_QUANTITY = re.compile(r"(?i)^\W{0,3}(?:\d{1,4}|one|two|three) (?:units? )?of ")
_PRONOUNS = frozenset(tokens("it them that this me I you your up"))
_RESUMES = ("with", "but", "just", "from", "for", "in")
_USE_BEGINS = frozenset(tokens("for to that which who when where about how so"))
_USE_ENDS = frozenset(
    tokens("with without non and or but plus is are has have include contain come ship feature . , ; : ! ?")
)


@dataclass(frozen=True, slots=True)
class Bound:
    """A comparison with a figure, such as "above 160 mm"."""

    relation: str
    limit: Amount
    about: str = ""
    """The word after the figure that names its measure, such as "long"."""

    def admits(self, size: Amount) -> bool:
        """Whether a size lies on the wanted side."""
        excess = size.value - self.limit.value if self.limit.unit else size.number - self.limit.number
        if self.relation == COVERS:
            return excess >= 0
        if self.relation == EXACTLY:
            # Two feet is the lay word for 60 cm.
            return abs(excess) <= (0.025 * size.value if self.limit.is_imperial else 0)
        return {"above": excess > 0, "below": excess < 0, "atleast": excess >= 0, "atmost": excess <= 0}[self.relation]


@dataclass(slots=True)
class Wish:
    """Terms and bounds that hold of one product together."""

    terms: list[Term] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    pairs: list[tuple[Term, Term]] = field(default_factory=list)
    """Neighbours joined by "and"."""
    definite: bool = False
    """It begins with "the", and so names a variant rather than a feature."""
    included: frozenset[Term] = frozenset()
    """What must come with the goods."""


@dataclass(slots=True)
class Description:
    """A description, parsed."""

    wanted: Wish = field(default_factory=Wish)
    unwanted: list[Wish] = field(default_factory=list)
    either: list[Wish] = field(default_factory=list)
    """Alternatives: "bare or the big kit"."""
    denial_first: bool = False
    open: bool = False
    """It says that some attribute is not given."""

    terms: list[Term] = field(default_factory=list)
    """All of it, in order, with its stop words and punctuation."""
    literal: bool = False
    """It means every variant that fits, not the one with the fewest extras."""

    unmentioned: list[Wish] = field(default_factory=list)
    """Features said to be "not mentioned", which may mean that they are not wanted."""
    attached: set[Term] = field(default_factory=set)
    """What comes with the goods, like the blade of "the saw with a fine blade"."""
    uses: list[list[Term]] = field(default_factory=list)
    """Phrases that tell what the goods do or are for, like "for clearing the drive"."""

    @property
    def mentioned(self) -> list[Term]:
        """The terms that a product meant may have."""
        return [term for wish in (self.wanted, *self.either) for term in wish.terms]

    @property
    def denied(self) -> list[Term]:
        """The terms of what is ruled out."""
        return [term for wish in self.unwanted for term in wish.terms]


def parse(text: str, vocabulary: frozenset[str], brands: frozenset[str]) -> Description:
    """Read a description, with a catalogue's words to mend its spelling."""
    return parsed(terms_of(respelt(tokens(_QUANTITY.sub("", text)), vocabulary)), vocabulary, brands)


def parsed(terms: list[Term], vocabulary: frozenset[str], brands: frozenset[str]) -> Description:
    """Read a description that is already in terms."""
    description = Description(terms=terms)
    for number, sentence in enumerate(_split(terms, ".!?")):
        if number and OPEN in sentence and not {NOT, EXCLUDED} & set(sentence):
            description.open = True
        elif not (number and _is_aside(sentence, vocabulary)):
            for clause in _clauses(sentence):
                _read(clause, description, brands)
    description.denial_first = terms[:1] in ([NOT], [NON])
    description.wanted.definite = terms[:1] == ["the"]
    description.attached = _attached(terms, brands)
    description.wanted.included = frozenset(description.attached)
    description.uses = _uses(terms)
    return description


def _uses(terms: Sequence[Term]) -> list[list[Term]]:
    """The runs from a "for" or a "that" up to the next one, or to a word that brings in a feature."""
    uses: list[list[Term]] = []
    for run in _split(terms, _USE_ENDS):
        starts = [at for at, term in enumerate(run) if term in _USE_BEGINS]
        uses += [run[start:end] for start, end in pairwise([*starts, len(run)])]
    return uses


def _attached(terms: Sequence[Term], brands: frozenset[str]) -> set[Term]:
    """The terms that first occur after a "with" or the like that follows the goods or their brand."""
    start = next((at for at, term in enumerate(terms) if term in knowledge().goods or term in brands), len(terms))
    joint = next((at for at in range(start, len(terms)) if terms[at] in ("with", "plus", "include")), len(terms))
    return set(terms[joint:]) - set(terms[:joint])


def _split(terms: Iterable[Term], marks: Iterable[str]) -> list[list[Term]]:
    return [list(run) for is_mark, run in groupby(terms, set(marks).__contains__) if not is_mark]


def _is_aside(sentence: Sequence[Term], vocabulary: frozenset[str]) -> bool:
    """Whether this is a remark to the reader, such as "Check it twice": it has a pronoun, and no word for goods."""
    if sentence[0] in ("are", "is", "do") and len(sentence) == 3 and sentence[1] in ("we", "you", "that"):
        return True
    known = knowledge()
    said = [term for term in meaningful(sentence) if term != NOT and term not in known.vague]
    about_goods = any(isinstance(t, Amount) or t in vocabulary or t in known.vocabulary for t in said)
    return not about_goods and not _insists(sentence) and not _PRONOUNS.isdisjoint(sentence)


def _insists(sentence: Sequence[Term]) -> bool:
    """Whether a sentence says which the goods are, or what they have to be."""
    if (sentence[0] == "the" and "one" in sentence) or ("sure", "it") in pairwise(sentence):
        return True
    return any(a in ("it", "they") and b in ("must", "should", "need", "has", "have") for a, b in pairwise(sentence))


def _clauses(sentence: Sequence[Term]) -> Iterator[list[Term]]:
    """The parts between commas, with a denied list ("no case, charger or battery") kept whole."""
    parts = _split(sentence, ",;:()")
    while parts:
        clause = parts.pop(0)
        last = next((at for at, part in enumerate(parts) if "or" in part or (at and part[0] == "and")), None)
        if NOT in clause and last is not None and all(len(meaningful(part)) <= 2 for part in parts[: last + 1]):
            clause += [term for part in parts[: last + 1] for term in ("or", *part)]
            del parts[: last + 1]
        yield clause


def _read(clause: list[Term], description: Description, brands: frozenset[str]) -> None:
    if OPEN in clause:
        description.open = True
        subject = meaningful(clause[: clause.index(OPEN)])
        if description.wanted.terms and subject and subject[-1] not in knowledge().vague:
            description.unmentioned.append(Wish(subject))
        clause = _before_open_attribute(clause, alone=bool(description.wanted.terms))
    branded = not brands.isdisjoint(description.wanted.terms)
    kept, denied = _denials(_cue_first(clause, brands), frozenset() if branded else brands)
    description.unwanted += [_wish(part) for run in denied for part in _split(run, ("or", "and"))]
    options = [_wish(part) for part in _split(kept, ("or",))]
    if len(options) > 1:
        description.either += options
    elif options:
        description.wanted.terms += options[0].terms
        description.wanted.bounds += options[0].bounds
        description.wanted.pairs += options[0].pairs


def _before_open_attribute(clause: list[Term], alone: bool) -> list[Term]:
    """What is left of a clause without its "battery size unknown"."""
    if alone:
        return []
    at = clause.index(OPEN)
    head = clause[:at]
    while head and (head[-1] in knowledge().vague or head[-1] in knowledge().stop):
        head.pop()
    return head[:-1] if len(head) > 2 and isinstance(head[-1], str) else head


def _cue_first(clause: list[Term], brands: frozenset[str]) -> list[Term]:
    """Turn "with the big kit excluded" into "without the big kit"."""
    if EXCLUDED not in clause:
        return clause
    end = clause.index(EXCLUDED)
    start = max((at + 1 for at in range(end) if clause[at] in ("with", "but")), default=0)
    named = [term for term in meaningful(clause[end - 1 : end]) if not knowledge().is_slight(term)]
    if named and not brands.isdisjoint(clause[start:end]):
        start = end - 1  # Acme butt 200 l tap not included
    return [*clause[:start], NOT, *clause[start:end], "but", *clause[end + 1 :]]


def _denials(clause: Sequence[Term], brands: frozenset[str]) -> tuple[list[Term], list[list[Term]]]:
    """Part a clause into what it asks for and the runs that follow a "without"."""
    kept: list[Term] = []
    denied: list[list[Term]] = []
    cue: Term | None = None
    for at, term in enumerate(clause):
        if term in (NOT, NON):
            cue = term
            denied.append([])
            continue
        resumes = term in _RESUMES or list(clause[at : at + 2]) == ["and", "a"]
        resumes |= term in brands and brands.isdisjoint(kept)
        if cue and meaningful(denied[-1]) and (resumes or cue == NON):
            cue = None
        (denied[-1] if cue else kept).append(term)
    return kept, denied


def _wish(terms: Sequence[Term]) -> Wish:
    wish = Wish(definite=terms[0] == "the")
    wish.pairs = [(terms[at - 1], terms[at + 1]) for at in range(1, len(terms) - 1) if terms[at] == "and"]
    said = meaningful(terms)
    while said:
        term, following = said.pop(0), said[:2]
        figures = [t for t in following if isinstance(t, Amount)]
        if term == "between" and len(figures) == 2:
            low, high = figures
            low = low if low.unit else Amount(low.number, high.unit, low.number * high.value / (high.number or 1))
            wish.bounds += [Bound("atleast", low), Bound("atmost", high)]
            del said[:2]
        elif isinstance(term, str) and term in BOUNDS and figures:
            said.remove(figures[0])
            named = said and (
                said[0] in DIMENSIONS or (term == EXACTLY and (said[0] in EXTENTS or figures[0].unit == "piece"))
            )
            wish.bounds.append(Bound(term, figures[0], str(said.pop(0)) if named else ""))
        elif isinstance(term, Amount) and following[:1] in (["ormore"], ["orless"]):
            wish.bounds.append(Bound("atleast" if said.pop(0) == "ormore" else "atmost", term))
        elif isinstance(term, Amount) and following[:1] in (["atleast"], ["atmost"]) and not figures:
            wish.bounds.append(Bound(str(said.pop(0)), term))
        else:
            wish.terms.append(term)
    return wish
