"""Finds the prose that bears on a job and that code has not understood.

A sentence is *familiar* when its words add up to one of the claims in claims.toml, so a new rule shows itself by a new
word, name, number or negation. What it takes for an unfamiliar sentence to bear on a job depends on where it stands:

| Where | It bears when it |
|---|---|
| the job's own policy | limits or prescribes anything about the shop's things |
| another document | limits anything, in a passage or under a title that names the job's subject |
| a section that disclaims authority | is a firm rule on the subject |
| a background essay, or another question's policy | raises an alarm on the subject that is in force |
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal

from bitgn_agent.policy.claims import is_familiar
from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.lexicon import cue, known, words
from bitgn_agent.policy.markdown import Passage, squeezed

Standing = Literal["own", "other", "aside"]
"""A document governs the job, or may have a say in it, or is known to be about something else."""
_Place = Literal["own", "other", "disclaimed", "aside"]
_ESSAY_CHARS = 3000
_NOTE_CHARS = 700


@dataclass(frozen=True, slots=True)
class Notice:
    """A passage that may change how a job is done."""

    path: str
    text: str
    stops: bool = False
    """It plainly halts the job, for everybody, with no exception or date."""
    last_day: str | None = None
    """The ISO date on which it says that it ends."""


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
    if not topic and _is_foreign(document.text):
        return (Notice(document.path, squeezed(document.text)),)
    if not topic and _is_background(document):
        standing = "aside"
    if standing == "aside" and _is_calm(document.text):
        return ()
    subject = re.compile(rf"{about}|{cue('everything').pattern}", re.I)
    binding, found = set(live(document)), list[Notice]()
    for section in sections(document):
        place: _Place = standing if standing == "aside" or section[0] in binding else "disclaimed"
        body = " ".join(passage.text for passage in section if passage.kind != "heading")
        titles = " ".join(section[0].headings)
        if place == "aside" and not topic and cue("current").search(titles):
            place = "disclaimed"
        urgent = cue("pressing" if place == "aside" else "urgent").search(titles)
        if _is_stop(body, titles, subject):
            found.append(Notice(document.path, body, stops=True))
        elif body and urgent and (place == "own" or subject.search(f"{titles} {body}")):
            found.append(Notice(document.path, body, last_day=_last_day(body)))
        else:
            # A short note is about whatever it names anywhere.
            note = place == "other" and (not topic or (topic == "index" and len(document.text) < _NOTE_CHARS // 2))
            whole = note and subject.search(body * (len(body) < _NOTE_CHARS) + f" {titles}")
            bearing = _bearing(section, place, re.compile("") if whole else subject, topic, read)
            found += [Notice(document.path, sentence, last_day=_last_day(body)) for sentence in bearing]
    # People add a rule at the end of a page, whatever section that falls in.
    ending = [p for p in document.passages[-1:] if standing == "own" and p not in binding and p.kind != "row"]
    return (*found, *(Notice(document.path, s) for s in _bearing(ending, "own", subject, topic, read)))


def _bearing(
    section: list[Passage], place: _Place, subject: re.Pattern[str], topic: str, read: frozenset[str]
) -> Iterator[str]:
    names = frozenset(words(" ".join(re.findall(r"`[a-z][\w.-]*`", " ".join(read)))))
    for passage in section:
        for sentence in passage.sentences:
            # Except in another job's policy, a sentence goes on about what its paragraph has named so far.
            follows = place == "own" or (place == "other" and topic in ("", "index"))
            context = passage.text[: passage.text.find(sentence)] * follows + sentence
            if sentence in read or not _may_bind(passage.kind, sentence, place):
                continue
            on_subject = subject.search(context) or (
                place == "own" and (cue("thing").search(context) or cue("alarm").search(sentence))
            )
            if (on_subject and not is_familiar(sentence, topic, names)) or _is_stop(sentence, "", subject):
                yield sentence


@lru_cache(maxsize=20_000)
def _may_bind(kind: str, sentence: str, place: _Place) -> bool:
    """Whether a sentence has the force of a rule in its place, whatever it is about."""
    if cue("past").search(sentence) and not cue("present").search(sentence):
        return False
    if _halts(sentence):
        return True
    if cue("alarm").search(sentence):
        return place != "aside" or bool(cue("in_force").search(sentence))
    if place == "aside" or kind == "heading" or (place != "own" and kind in ("row", "code")):
        return False
    if kind == "row":
        return True
    if cue("housekeeping").search(sentence) and not cue("rule").search(sentence):
        return False
    if place != "own" and cue("disclaimer").search(sentence):
        return False
    cues = {"own": ("rule", "limit", "soft_rule"), "other": ("rule", "limit"), "disclaimed": ("rule",)}[place]
    prose = re.sub(r"`[^`]{40,}`", "`…`", sentence)
    return any(cue(name).search(prose) for name in cues)


def _is_stop(text: str, titles: str, subject: re.Pattern[str]) -> bool:
    return _halts(text) and bool(subject.search(text)) and not words(titles) - known("stop")


@lru_cache(maxsize=20_000)
def _halts(text: str) -> bool:
    return len(text) < _NOTE_CHARS and bool(cue("stop").search(text)) and not words(text) - known("stop")


@lru_cache(maxsize=1024)
def _is_calm(text: str) -> bool:
    """A quick proof that a document which is aside has nothing in it for any job."""
    titles = [line.strip("# \r") for line in text.splitlines() if line.startswith("#")]
    flagged = any(cue("pressing").search(title) or cue("current").search(title) for title in titles)
    return not flagged and not any(map(_has_alarm, text.split("\n\n")))


@lru_cache(maxsize=20_000)
def _has_alarm(paragraph: str) -> bool:
    paragraph = squeezed(paragraph)
    return bool(cue("alarm").search(paragraph) or cue("stop").search(paragraph))


@lru_cache(maxsize=1024)
def _is_foreign(text: str) -> bool:
    """Prose in another language may say anything."""
    prose = [line for line in text.splitlines() if len(line.split()) >= 7 or re.search(r"[\u3040-\u9fff]{8}", line)]
    prose = [
        line for line in prose if not line.lstrip().startswith(("|", "-", "*", "#")) and line.rstrip()[-1] in ".!。"
    ]
    sample = text[:2000]
    return bool(prose) and len(cue("english").findall(sample)) < len(sample.split()) / 15


def _last_day(text: str) -> str | None:
    """The end of a stated period, provided that no later date and no open end stands beside it."""
    ends = re.findall(
        r"\b(?:through|until|to|expire[sd](?: on)?|end(?:s|ed)(?: on)?|resolved|lifted):? (\d{4}-\d\d-\d\d)", text, re.I
    )
    last = max(re.findall(r"\d{4}-\d\d-\d\d", text), default=None)
    return last if last in ends and not re.search(r"further notice|extended|thereafter", text, re.I) else None


def _disclaims(section: list[Passage]) -> bool:
    return not cue("urgent").search(section[0].headings[-1]) and any(
        cue("disclaimer").search(passage.text) for passage in section[:3]
    )


def _lists_conditions(section: list[Passage]) -> bool:
    return any(passage.kind == "item" and cue("conditions").search(passage.lead) for passage in section)


@lru_cache(maxsize=1024)
def _is_background(document: Document) -> bool:
    """It is a long essay or says near its start or end that it decides nothing, and it does not look like a notice."""
    title = document.text.lstrip("\ufeff \r\n").partition("\n")[0]
    if cue("notice_name").search(f"{document.path} {title}"):
        return False
    if len(document.text) > _ESSAY_CHARS and not re.search(r"/bin/(?!id|date)|OUTCOME_", document.text):
        return True
    prose = [passage for passage in document.passages if passage.kind == "paragraph"]
    return any(cue("disclaimer").search(passage.text) for passage in prose[:3] + prose[-3:])
