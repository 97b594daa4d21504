"""What may stand beside a change: details of the order in the job's own words, and the remarks of data/remarks.toml.

Anything else could be taking the order back, in words that no list foresees.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from bitgn_agent.reading.lexicon import known_words, load, remark_words, shared, spelt_words, word_set
from bitgn_agent.reading.sheet import Line, Sheet


@dataclass(frozen=True)
class Kind:
    """A kind of remark that cannot undo an order. The data file explains the fields."""

    shows: tuple[str, ...]
    phrases: tuple[str, ...]
    besides: tuple[str, ...]
    words: frozenset[str]


def is_harmless(sheet: Sheet, span: range, is_detail: bool) -> bool:
    """Whether every word of a clause is accounted for. `is_detail` if it has none but the job's own."""
    line = sheet.part(span)
    left = {place for place, index in enumerate(span, 1) if not sheet.taken[index] and sheet.words[index] != ","}
    if not left:
        return True
    shown = [kind for kind in kinds(sheet.entry.job) if line.has(*kind.shows, *kind.phrases)]
    phrases = {place for kind in shown for hit in line.hits(*kind.phrases, *kind.besides) for place in hit.span}
    left -= {place for place in phrases if line.at(place, "$entity") is None}
    if any(place in left for hit in line.hits(*shared("undoing")) for place in hit.value):
        return False
    if not shown:
        return is_detail and _is_on_the_job(sheet, line, left)
    known = (sheet.entry.vocabulary, word_set("$remark_talk"), *(kind.words for kind in shown))
    return all(any(line.words[place] in each for each in known) or _names_somebody(line, place) for place in left)


@cache
def kinds(job: str) -> tuple[Kind, ...]:
    """The kinds of remark that may stand beside a job."""
    found = []
    for table in load("remarks").values():
        if job in table.get("jobs", [job]):
            shows, phrases, besides = (tuple(table.get(key, ())) for key in ("shows", "phrases", "besides"))
            found.append(Kind(shows, phrases, besides, word_set(table.get("words", "")) | spelt_words(shows)))
    return tuple(found)


def _is_on_the_job(sheet: Sheet, line: Line, left: Iterable[int]) -> bool:
    """Whether a clause names something of the job, urges it on, or says nothing. "We are good" does none of these."""
    own = sheet.entry.vocabulary - word_set("$filler $order_talk")
    if any(word in own or word.startswith("@") for word in line.words) or line.has("$go_ahead"):
        return True
    return not any(line.at(place, "$sentence_word") for place in left)


def _names_somebody(line: Line, place: int) -> bool:
    """Whether a word is part of a person's or a place's name. The first of a clause has its capital anyway."""
    word, typed = line.words[place], line.source(range(place, place + 1))
    if word in word_set("$particle"):
        return line.is_capital(place + 1) or line.words[place + 1] in word_set("$particle")
    if not typed.istitle() or typed.lower() in known_words() or typed.lower() in remark_words():
        return False
    return place > 1 or line.is_capital(place + 1) or line.at(place + 1, "$particle", "$after_a_name") is not None
