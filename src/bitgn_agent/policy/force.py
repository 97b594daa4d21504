"""Whether a sentence has the force of a rule, whatever it is about."""

import re
from functools import lru_cache
from typing import Literal

from bitgn_agent.policy.lexicon import cue, known, words
from bitgn_agent.policy.markdown import Passage

Place = Literal["own", "other", "disclaimed", "aside"]
_CUES = {
    "own": ("rule", "limit", "soft_rule", "order", "figure"),
    "other": ("rule", "limit", "figure"),
    "disclaimed": ("rule",),
}
NOTE_CHARS = 700
MAX_SENTENCE_CHARS = 2000
_LITERAL_CHARS = 42
"""From this length on, code in backticks is a literal to be copied, whatever its words."""


@lru_cache(maxsize=20_000)
def may_bind(kind: str, sentence: str, place: Place) -> bool:
    """Whether a sentence, in a passage of this kind and in this place, could be a rule."""
    if len(sentence) > MAX_SENTENCE_CHARS:
        return True
    if _is_history(sentence) or reassures(sentence):
        return False
    if halts(sentence):
        return True
    if cue("alarm").search(sentence):
        return place != "aside" or bool(cue("in_force").search(sentence))
    if place == "aside":
        return False
    if kind == "heading":
        return bool(cue("ruling_title").search(sentence) or cue("figure").search(sentence))
    if kind in ("row", "code"):
        return place == "own" or (kind == "row" and _is_ruling_row(re.sub("`[^`]*`", "", sentence)))
    if cue("idle").search(sentence) and not cue("rule").search(sentence):
        return False
    if cue("manners").search(sentence) and not words(sentence) - known("common", "polar", "manners"):
        return False
    if place != "own" and cue("disclaimer").search(sentence):
        return False
    prose = re.sub(r"`[^`]*`", lambda code: code[0] if len(code[0]) < _LITERAL_CHARS else "`…`", sentence)
    return any(cue(name).search(prose) for name in _CUES[place])


@lru_cache(maxsize=20_000)
def halts(text: str) -> bool:
    """Whether a text stops something, and says nothing else."""
    return len(text) < NOTE_CHARS and bool(cue("stop").search(text)) and not words(text) - known("stop")


def stands(passage: Passage) -> bool:
    """Whether a passage says that it is in force, and not merely that the old rules are."""
    return any(cue("stands").search(each) and not cue("confines").search(each) for each in passage.sentences)


def is_firm(kind: str, sentence: str) -> bool:
    """Whether a sentence is so plainly a rule that, in a job's own policy, it need not name the job."""
    worded = sentence if len(sentence) > MAX_SENTENCE_CHARS else cue("bare_denial").sub("", sentence)
    return kind == "code" or any(cue(name).search(worded) for name in ("alarm", "rule", "order", "figure"))


def is_topical(sentence: str) -> bool:
    """Whether it has a recent date, a record's field or a word such as "every", and does more than keep the page."""
    return bool(cue("topical").search(sentence)) and not reassures(sentence) and not cue("idle").search(sentence)


def is_statement(kind: str, sentence: str) -> bool:
    """Whether it says how things are, and so may be a rule that is put as a fact."""
    if kind in ("heading", "code") or sentence.endswith(":"):
        return False
    return not cue("event").search(sentence) or cue("present").search(sentence) is not None


def reassures(sentence: str) -> bool:
    """Whether it says only that everything else goes on as before."""
    if cue("confines").search(sentence):
        return True
    if cue("likewise").search(sentence):
        return False
    if (permit := cue("permits").search(sentence)) and not cue("strings").search(sentence[: permit.start()]):
        return True
    if cue("the_rest").search(sentence) and not cue("binds_the_rest").search(sentence):
        return True
    if not cue("as_before").search(sentence):
        return False
    unnamed = re.sub("`[a-z]+_[a-z]+`", "", sentence)
    return not words(unnamed) - known("common", "as_before")


def is_idle(sentence: str) -> bool:
    """Whether it tells of the past, keeps the page or says that nothing changes."""
    return _is_history(sentence) or reassures(sentence) or bool(cue("idle").search(sentence))


def _is_ruling_row(row: str) -> bool:
    return bool(cue("figure").search(row) or cue("ruling_row").search(row))


def _is_history(sentence: str) -> bool:
    told = re.sub(r'"[^"]*"|“[^”]*”', "", sentence)
    return bool(cue("past").search(told)) and not cue("present").search(told)
