"""People and product kinds, by name."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from bitgn_agent.shop.records import Named
from bitgn_agent.shop.resolver.knowledge import table
from bitgn_agent.shop.resolver.resolution import NoMatch, Resolution, Unsure, found, unsure
from bitgn_agent.shop.resolver.spelling import MAX_LENGTH, name_words, stem

_IGNORED = frozenset(name_words(table("places")["titles"]))


def resolve_name(mention: str, names: Sequence[Named]) -> Resolution:
    """The entries with this id or name, in any case or word order; failing that, with these words or a clear slip."""
    if len(mention) > MAX_LENGTH:
        return Unsure(())
    if by_id := [named.id for named in names if named.id.lower() == mention.strip().lower()]:
        return found(by_id)
    said = _words(mention)
    if not said:
        return NoMatch()
    entries = [(named.id, _words(named.name)) for named in names]
    for fits in (_same, _plural, _part, _slip):
        if ids := [id for id, words in entries if words and fits(said, words)]:
            return found(ids)
    near = [id for id, words in entries if _near(said, words) or (words and _part(words, said))]
    return unsure(near) if near else NoMatch()


def _words(text: str) -> list[str]:
    return [word for word in name_words(text) if word not in _IGNORED]


def _same(said: list[str], words: list[str]) -> bool:
    return sorted(said) == sorted(words)


def _plural(said: list[str], words: list[str]) -> bool:
    # The last word must differ too, or Andreas Berg would be Andrea Berg.
    return said[-1] != words[-1] and list(map(stem, said)) == list(map(stem, words))


def _part(said: list[str], words: list[str]) -> bool:
    return set(said[:-1]) <= set(words) and (said[-1] in words or (len(said) > 1 and stem(said[-1]) in words))


def _slip(said: list[str], words: list[str]) -> bool:
    # Short names and endings are where different people differ by a letter: Jan and Jana, Christian and Christina.
    if len(said) != len(words) or OSA.distance(" ".join(said), " ".join(words)) != 1:
        return False
    pairs = zip(said, words, strict=True)
    return all(a == b or (min(len(a), len(b)) > 4 and (a[0], a[-1]) == (b[0], b[-1])) for a, b in pairs)


def _near(said: list[str], words: list[str]) -> bool:
    return len(said) == len(words) and OSA.distance(" ".join(said), " ".join(words)) <= 2
