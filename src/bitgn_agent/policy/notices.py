"""Finds the prose that bears on a job and that code has not understood.

A sentence is *familiar* when its words add up to one of the claims in lexicon.toml, so a new rule shows itself by a new
word, name, number or negation. What it takes for an unfamiliar sentence to bear on a job depends on where it stands.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal

from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.lexicon import cue, is_familiar, known, words
from bitgn_agent.policy.markdown import Passage

Standing = Literal["own", "other", "aside"]
"""A document governs the job, or may have a say in it, or is known to be about something else."""
_ESSAY_CHARS = 3000


@dataclass(frozen=True, slots=True)
class Notice:
    """A passage that may change how a job is done."""

    path: str
    text: str
    stops: bool = False
    """It plainly halts the job, for everybody, with no exception or date."""


def sections(document: Document) -> list[list[Passage]]:
    """A document's passages, by the heading that they stand under."""
    return [list(group) for _, group in groupby(document.passages, lambda passage: passage.headings)]


@lru_cache(maxsize=1024)
def live(document: Document) -> tuple[Passage, ...]:
    """A policy without the sections that say of themselves that they have no authority."""
    first, *rest = sections(document) or [[]]
    idle = [s[0].headings for s in rest if len(s[0].headings) > 1 and _disclaims(s) and not _lists_conditions(s)]
    kept = (p for section in rest for p in section if not any(p.headings[: len(h)] == h for h in idle))
    return (*first, *kept)


@lru_cache(maxsize=4096)
def notices(document: Document, topic: str, about: str, standing: Standing, read: frozenset[str]) -> tuple[Notice, ...]:
    """What bears on a job in one document.

    `topic` is the document's, if it has one; `about` is a pattern for the job's subject; and `read` holds the
    sentences that were read into types.
    """
    own = standing == "own"
    subject = re.compile(rf"{about}|{cue('everything').pattern}", re.I)
    if not own and not subject.search(document.text):
        return ()
    names = frozenset(words(" ".join(re.findall(r"`[a-z][\w.-]*`", " ".join(read)))))
    binding = set(live(document) if own else ())
    background = standing == "aside" or (not topic and _is_background(document))
    urgent = cue("pressing" if background else "urgent")
    found = []
    for section in sections(document):
        body = " ".join(passage.text for passage in section if passage.kind != "heading")
        titles = " ".join(section[0].headings)
        if _is_stop(body, titles, subject):
            found.append(Notice(document.path, body, stops=True))
        elif body and urgent.search(titles) and (own or subject.search(f"{titles} {body}")):
            found.append(Notice(document.path, body))
        else:
            titled = not topic and not background and bool(subject.search(titles))
            for passage, sentence in ((p, s) for p in section for s in p.sentences if s not in read):
                if passage in binding:
                    bears = _binds(passage, sentence)
                else:
                    bears = bool(titled or subject.search(sentence)) and _intrudes(passage, sentence, background)
                if _is_stop(sentence, "", subject) or (bears and not is_familiar(sentence, topic, names)):
                    found.append(Notice(document.path, sentence))
    return tuple(found)


def _binds(passage: Passage, sentence: str) -> bool:
    """In the job's own policy, any rule-like sentence about the shop's things does."""
    if passage.kind == "row" or cue("alarm").search(sentence):
        return True
    rule_like = cue("rule").search(sentence) or cue("soft_rule").search(sentence)
    return passage.kind != "heading" and bool(rule_like and cue("thing").search(sentence)) and not _is_story(sentence)


def _intrudes(passage: Passage, sentence: str, background: bool) -> bool:
    """Elsewhere it takes a firm rule, and in a document that disclaims all authority, an alarm that is in force."""
    if _is_story(sentence):
        return False
    if cue("alarm").search(sentence):
        return not background or bool(cue("in_force").search(sentence))
    prose = passage.kind in ("paragraph", "item") and not background
    return prose and bool(cue("rule").search(sentence)) and not cue("disclaimer").search(sentence)


def _is_stop(text: str, titles: str, subject: re.Pattern[str]) -> bool:
    return bool(cue("stop").search(text) and subject.search(text)) and not words(f"{titles} {text}") - known("stop")


def _is_story(sentence: str) -> bool:
    return bool(cue("past").search(sentence)) and not cue("present").search(sentence)


def _disclaims(section: list[Passage]) -> bool:
    return not cue("urgent").search(section[0].headings[-1]) and any(
        cue("disclaimer").search(passage.text) for passage in section[:3]
    )


def _lists_conditions(section: list[Passage]) -> bool:
    return any(passage.kind == "item" and cue("conditions").search(passage.lead) for passage in section)


def _is_background(document: Document) -> bool:
    """It is a long essay or says near its start or end that it decides nothing, and it does not look like a notice."""
    prose = [passage for passage in document.passages if passage.kind == "paragraph"]
    title = document.passages[0].text if document.passages else ""
    if cue("notice_name").search(f"{document.path} {title}"):
        return False
    essay = len(document.text) > _ESSAY_CHARS and not re.search(r"/bin/(?!id|date)|OUTCOME_", document.text)
    return essay or any(cue("disclaimer").search(passage.text) for passage in prose[:3] + prose[-3:])
