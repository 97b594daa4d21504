"""A story that is told before an order. The order has the last word, unless the story points at it."""

import re
from functools import cache

from bitgn_agent.reading.lexicon import load
from bitgn_agent.reading.sheet import Sheet

MAX_CHARACTERS = 300
_STOPS = (".", "?")
_FRAMING = re.compile(r"[\"“”«`>:?]|(?<!\w)'")
_NOUN = re.compile(r"\b(?:an?|the|my|our|his|her|their) \w+ ")
_BACKWARDS = re.compile(r"\b(?:it|its|that|those)\b(?!['’])")


def is_story(sheet: Sheet, order: range) -> bool:
    """Whether the remarks so far are plain statements that say nothing of the order, of words or of another time."""
    sentences = [sheet.around(remark.start, _STOPS) for remark in sheet.remarks]
    start = sheet.tokens[sentences[0].start].start
    lead = sheet.text[start : sheet.tokens[order.start].start]
    if len(lead) > MAX_CHARACTERS or _FRAMING.search(lead):
        return False
    told = (sheet.part(range(sentence.start, min(sentence.stop, order.start))) for sentence in sentences)
    if not all(line.at(1, "$opener{0,3} $statement") for line in told):
        return False
    return not points(sheet.text[start : sheet.tokens[sheet.remarks[-1].stop - 1].end].lower())


def points(story: str) -> bool:
    """Whether a story has a pointer. Once it has named a thing of its own, "it" and "that" point back at the thing."""
    story = _listed("idioms").sub("", story)
    named = found.end() if (found := _NOUN.search(story)) else len(story)
    return _listed("pointers").search(story[:named] + _BACKWARDS.sub("", story[named:])) is not None


@cache
def _listed(table: str) -> re.Pattern[str]:
    listing = " ".join(load("stories")[table].values())
    spelt = listing.translate(str.maketrans({"~": "s?", "*": r"\w*", "'": "['’]"})).split()
    return re.compile(rf"(?<!\w)(?:{'|'.join(spelt).replace('_', ' ')})(?!\w)")
