"""Whether a sentence of a policy says only what the workflows do anyway: the claims of claims.toml."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from bitgn_agent.policy.force import MAX_SENTENCE_CHARS
from bitgn_agent.policy.lexicon import known, plainly, stems, table, words

_CLAIMS: dict[str, list[dict[str, str]]] = table("claims")


@dataclass(frozen=True, slots=True)
class _Claim:
    anchors: set[str]
    vocabulary: set[str]
    denied: set[str]
    """Words that must stand under a negation."""
    deniable: set[str]
    """Words that a negation may be aimed at."""
    barred: set[str]
    """Words that must not occur."""


@lru_cache(maxsize=20_000)
def is_familiar(sentence: str, topic: str, names: frozenset[str] = frozenset()) -> bool:
    """Whether a sentence says nothing but what the workflows do. `names` are further stems that the policy defines."""
    if len(sentence) > MAX_SENTENCE_CHARS:
        return False
    sentence = plainly(sentence)
    said = words(sentence)
    rest = said - known("common", topic)
    tools = words(" ".join(f"bin_{tool}" for tool in re.findall(r"/bin/(\w+)", sentence)))
    aimed, affirmed = polarity(sentence)
    return not rest or any(
        claim.anchors & said
        and not claim.barred & (said | tools)
        and rest - names <= claim.vocabulary
        and aimed <= claim.deniable
        and not affirmed & claim.denied
        for claim in _claims(topic)
    )


@cache
def vocabulary(topic: str) -> frozenset[str]:
    """Every stem that a familiar sentence on a topic can have."""
    return known("common", topic).union(*(claim.vocabulary for claim in _claims(topic)))


def statements(*topics: str) -> list[str]:
    """The claims of some topics, in plain words."""
    return [claim["says"] for topic in topics for claim in _CLAIMS.get(topic, ())]


def polarity(sentence: str) -> tuple[set[str], set[str]]:
    """The words that its negations are aimed at, and the words that stand under none."""
    aimed, affirmed = set[str](), set[str]()
    negated = aiming = False
    for stem in stems(sentence):
        if stem in known("negators"):
            negated = aiming = True
        elif stem == ";" or (stem in known("affirmers") and not aiming):
            negated = aiming = False
        elif aiming and stem not in known("particles"):
            aimed.add(stem)
            aiming = False
        elif not negated:
            affirmed.add(stem)
    return aimed - {","}, affirmed


@cache
def _claims(topic: str) -> list[_Claim]:
    return [_claim(each["words"]) for each in (*_CLAIMS.get(topic, ()), *(_CLAIMS["any"] if topic else ()))]


def _claim(line: str) -> _Claim:
    denied, either, barred = (words(" ".join(word for word in line.split() if word[0] == mark)) for mark in "!~-")
    return _Claim(words(line.partition("|")[0]), words(line) | known("polar"), denied, denied | either, barred)


def load_claims() -> None:
    """Fill the caches that reading a policy would otherwise fill inside a trial."""
    for topic in _CLAIMS:
        is_familiar("", topic)
