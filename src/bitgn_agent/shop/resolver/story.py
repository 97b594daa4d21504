"""A customer's own words, parted into the description and the circumstances told around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bitgn_agent.shop.resolver.index import Index
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.lines import line_of
from bitgn_agent.shop.resolver.spelling import unaccented
from bitgn_agent.shop.resolver.terms import Term, content, respelt, terms_of, tokens

_BREAK = re.compile(
    r"(?i)[.?!]+(?:\s|$)|[;\n]|,(?!\d)| -+ |\b(?:so|because|cos|since|as(?= (?:I|we|my|it)\b))\b"
    r"|\b(?:and|but)(?= (?:I|we|my|it|they|need|want)\b)"
)
_PERSONAL = re.compile(r"(?i)(?<![\w-])(?:(?-i:i)|(?<!\w )I|I(?='| [a-z])|im|ive|me|my|mine|we|our|he|she|his|her)\b")
_NARRATES = re.compile(
    r"(?i)^\W*(?:(?:it|they|that|there|this)(?:'s|'re| is| are| was|s)\b|(?:only |just |currently )?\w{2,}ing "
    r"(?:(?:an?|the|some|up|on|in|out|off)\b|\w+ \w+ \w)|\w+ here\b|(?:only|just) (?:have|got|\w{2,}ing \w+)\b"
    r"|(?:already|got|have|bad|don'?t want to|(?:need|want|has|have) to)\b)"
)
_ADDS = re.compile(
    r"(?i)^(?:no|not|nothing|without|just|only|with|in|on|and|but|plus|preferably|ideally|at|under|over)\b"
    r"|\b(?:not|un\w+ed|unknown|unclear|open|excluded|included)\b"
)
_WITH_THOSE = re.compile(r"(?i)\b(?:with|has|have|includes?) (?:them|those)\b")
_DEMANDS = re.compile(
    r"(?i)\b(?:(?:need|want)s?(?! (?:to|some|(?:it|them|one|this) (?:for|to))\b)"
    r"|(?:must|should|(?:ha(?:s|ve)|needs?|got) to) (?:be|have|come|include)"
    r"|(?:it|they) (?:must|should|ha(?:s|ve) to|needs? to)|prefer|looking for"
    r"|(?:'d|would) like(?! to\b)|the ones?|ones? (?:with|that)|I mean|(?:too|as well)$)\b"
)
_INSISTS = re.compile(
    r"(?i)\b(?:(?:it|they) (?:must|should|ha(?:s|ve) to|needs?)|(?:need|want) (?:it|them) to (?:be|have|come|run|work)"
    r"|(?:sure|only if|long as|provided|providing)(?: that)? (?:it|they)|(?:is|are) (?:a must|essential))"
)
_PROVISO = re.compile(r"(?i)\b(?:only if|(?:as|so) long as|provided|providing)(?: that)? (?:it|they)(?:'s|'re)? ")
_LACKS = re.compile(r"(?i)n[o']?t (?:have|own|got)\b|\b(?:have|own|got) no\b")
_OWNS = re.compile(
    r"(?i)\b(?:already|(?:my|our) (?:own|old|current|last)|^\W*got"
    r"|(?:I|we|I've|we've|ive) (?:do ?n[o']?t )?(?:have|own|got|had|bought)(?! to\b))\b"
)
_ASKS_ANEW = re.compile(r"(?i)\b(?:(?:need|want|like|for|after) (?:just |only )?(?:the|an?)|which|just the)\b(?! same)")
_WORDY = re.compile(r"(?i)\b(?:thats?|which|where|who|can|will|would|you)\b")
_DETERMINERS = frozenset({"the", "a", "an", "which", "what", "some", "any", "your", "those"})
_JOINS = frozenset({"of", "with", "without", "for", "in", "on", "and", "or", "than", "not", "has"})
_ASKS = re.compile(r"(?i)\b(?:which|need|want|like|looking|after|give|sell|you|is there|are there)\b")


@dataclass(frozen=True, slots=True)
class Story:
    """What is asked for, and what else is told."""

    description: str
    circumstances: tuple[str, ...] = ()

    @property
    def is_told(self) -> bool:
        """Whether a customer speaks of themselves, which shorthand never does."""
        return bool(self.circumstances) and any(
            _is_personal(clause) or owns(clause) for clause in (self.description, *self.circumstances)
        )


def is_wordy(text: str) -> bool:
    """Whether a description has clauses of its own, which shorthand does not."""
    return bool(_WORDY.search(text)) and not line_of(text)


def opens_tersely(text: str) -> bool:
    """Whether the first sentence neither tells nor explains anything."""
    first = re.split(r"[.?!] ", text)[0]
    return not (_is_personal(first) or is_wordy(first) or _NARRATES.match(first))


def narrates(clause: str) -> bool:
    """Whether a clause tells of the customer or the job."""
    return _is_personal(clause) or owns(clause) or bool(_NARRATES.match(clause))


def _is_personal(text: str) -> bool:
    """Whether someone speaks of themselves."""
    return bool(_PERSONAL.search(unaccented(text)))


def adds_a_wish(clause: str, unexplained: str) -> bool:
    """Whether a clause with these unexplained words asks more of the goods: "it has to float", "steel toe please"."""
    features = knowledge().distinctions
    if _INSISTS.search(clause):
        return bool(unexplained) or not features.isdisjoint(content(clause))
    if owns(clause):  # What they do not have yet, they need.
        return bool(_LACKS.search(clause)) and not (features | knowledge().goods).isdisjoint(content(unexplained))
    asks = len(clause.split()) < 5 or _DEMANDS.search(clause)
    return bool(asks) and not features.isdisjoint(content(unexplained))


def owns(clause: str) -> bool:
    """Whether a clause tells what the customer has at home."""
    return bool(_OWNS.search(clause))


def story_of(text: str, index: Index) -> Story:
    """The clause that names the goods and those that add to it, apart from the rest."""
    text = _PROVISO.sub(", it must ", unaccented(text))
    clauses = [clause.strip() for clause in _BREAK.split(text) if re.search(r"\w", clause)]
    if not clauses:
        return Story(text)
    head, clauses = _head(clauses, index)
    lead, named = _from_determiner(clauses[head], index)
    description, told = [named], [lead] if lead else []
    adjoins = True
    if head and not _is_personal(clauses[0]) and _is_detail(clauses[0], index):
        description.append(clauses[0])
        clauses, head = clauses[1:], head - 1
    for at, clause in enumerate(clauses):
        sentence = f". {clause}" in text and len(clause.split()) > 2 and not _ADDS.search(clause)
        apart = sentence or narrates(clause)
        if at == head:
            continue
        if ((_DEMANDS.search(clause) or _INSISTS.search(clause)) and not owns(clause)) or (
            at > head and adjoins and not apart
        ):
            description.append(clause)
        else:
            told.append(clause)
            adjoins &= at < head
    if _WITH_THOSE.search(named):  # Then "no batteries" is what the customer lacks.
        told = [clause if owns(clause) else f"I have {clause}" for clause in told]
    return Story(", ".join(description), tuple(told))


def _is_detail(clause: str, index: Index) -> bool:
    """Whether a clause is a bare size, as in "230 mm, Acme grinder"."""
    return all(not isinstance(term, str) for term in _terms(clause, index))


def _terms(text: str, index: Index) -> list[Term]:
    return terms_of(respelt(tokens(text), index.vocabulary))


def _names_goods(terms: Sequence[Term], index: Index) -> tuple[bool, bool]:
    """Whether there is a brand or a line among the terms, and whether there is a kind of goods."""
    known = knowledge()
    proper = any(t in index.brands or (t in index.vocabulary and t not in known.vocabulary) for t in terms)
    return proper, not known.goods.isdisjoint(terms)


def _head(clauses: list[str], index: Index) -> tuple[int, list[str]]:
    """Which clause asks for the goods, and the clauses with what it leaves unsaid filled in."""
    head = max(range(len(clauses)), key=lambda at: _weight(clauses[at], index))
    asking = [
        at
        for at, clause in enumerate(clauses)
        if not owns(clause) and (_ASKS_ANEW.search(clause) or _names_goods(_terms(clause, index), index)[1])
    ]
    if not (asking and owns(clauses[head]) and not _ASKS.search(clauses[head])):
        return head, clauses
    # In "I have Acme batteries, I need the blower", the brand is that of the blower too.
    owned, head = _terms(clauses[head], index), max(asking, key=lambda at: _weight(clauses[at], index))
    proper, goods = _names_goods(_terms(clauses[head], index), index)
    lent = [] if proper else [term for term in owned if term in index.brands]
    lent += [] if proper or goods else [term for term in owned if term in knowledge().goods]
    return head, [*clauses[:head], " ".join([clauses[head], *map(str, lent)]), *clauses[head + 1 :]]


def _weight(clause: str, index: Index) -> tuple[float, int]:
    terms = _terms(clause, index)
    proper, goods = _names_goods(terms, index)
    weight = 2 * proper + (not index.brands.isdisjoint(terms)) + 2 * goods + bool(_ASKS.search(clause)) / 2
    return weight - bool(_NARRATES.match(clause)) / 4, sum(term in index.vocabulary for term in terms)


def _from_determiner(clause: str, index: Index) -> tuple[str, str]:
    """A clause parted where the name of the goods begins: "the tiler told me to get | the Acme cutter"."""
    words = clause.split()
    marks = [_names_goods(_terms(word, index), index) for word in words]
    first = next((at for which in (0, 1) for at, mark in enumerate(marks) if mark[which]), 0)
    lower = ["", *(word.lower() for word in words)]
    starts = [at for at in range(first + 1) if lower[at + 1] in _DETERMINERS and lower[at] not in _JOINS]
    start = starts[-1] if starts and _is_personal(" ".join(words[: starts[-1]])) else 0
    return " ".join(words[:start]), " ".join(words[start:])
