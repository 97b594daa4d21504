"""Finds the prose that bears on a job and that code has not understood.

A sentence is *familiar* when its words add up to one of the claims in claims.toml, so a new rule shows itself by a new
word, name, number or negation. What it takes for an unfamiliar sentence to bear on a job depends on where it stands:

| Where | It bears when it |
|---|---|
| any policy | is in another language, or is topical or a listed condition, and on the subject |
| the job's own policy | is a firm rule or an order, or limits or prescribes anything about the shop's things |
| a document that is named like a notice | says anything of the subject in the present tense |
| another document | does two of these: limits anything, names the job's subject, names something at hand |
| a section or note that disclaims authority | is a firm rule on the subject |
| a background essay, or a policy with no say in the job | raises an alarm on the subject that is in force |
| anywhere | stands in a passage on the subject that says that it is in force |
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Literal

from bitgn_agent.policy.claims import is_familiar, vocabulary
from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.force import (
    NOTE_CHARS,
    Place,
    halts,
    is_firm,
    is_idle,
    is_statement,
    is_topical,
    may_bind,
    stands,
)
from bitgn_agent.policy.lexicon import cue, known, plainly, words
from bitgn_agent.policy.markdown import Passage, squeezed
from bitgn_agent.policy.standing import (
    idle_place,
    is_calm,
    is_disclaimed,
    is_essay,
    is_foreign,
    is_like_a_notice,
    live,
    sections,
)

Standing = Literal["own", "other", "aside"]
"""A document governs the job, or may have a say in it, or is known to be about something else."""
MAX_NOTICES = 40
"""A document with more is handed on whole."""
_FIELD = re.compile(r"`[a-z]+_[a-z_]+`")


@dataclass(frozen=True, slots=True)
class Notice:
    """A passage that may change how a job is done."""

    path: str
    text: str
    stops: bool = False
    """It plainly halts the job, for everybody, with no exception or date."""
    title: str = ""
    around: tuple[str, ...] = ()
    """The sentences of its note or paragraph, which may say when and to whom it applies."""
    faint: bool = False
    """It does not both limit something and name the job, so it counts only if it names something at hand."""
    tacked_on: bool = False
    """It was added at the end of a policy, and so may not belong under the last title."""

    @property
    def note(self) -> str:
        """The passage with its title and neighbours."""
        return " ".join((self.title, *(self.around or [self.text]))).strip()


@lru_cache(maxsize=4096)
def notices(document: Document, topic: str, about: str, standing: Standing, read: frozenset[str]) -> tuple[Notice, ...]:
    """What bears on a job in one document.

    `topic` is the document's, if it has one; `about` is a pattern for the job's subject; and `read` holds the
    sentences that were read into types.
    """
    if not topic and is_foreign(document.text):
        return (Notice(document.path, squeezed(document.text)),)
    if not topic and is_essay(document):
        standing = "aside"
    if standing == "aside" and is_calm(document.text):
        return ()
    page = _Page(document, topic, re.compile(rf"{about}|{cue('everything').pattern}", re.I), read, standing == "own")
    binding = set(live(document)) if topic or not is_disclaimed(document) else set()
    places = ((s, standing if standing == "aside" or s[0] in binding else idle_place(s)) for s in sections(document))
    # People add a rule at the end of a page, whatever section that falls in.
    is_policy = bool(topic) and standing != "aside"
    ending = [p for p in document.passages[-1:] if is_policy and p not in binding and p.kind == "paragraph"]
    every = chain(chain.from_iterable(page.section(*pair) for pair in places), page.sentences(ending, standing))
    found = tuple(islice(every, MAX_NOTICES + 1))
    return found if len(found) <= MAX_NOTICES else (Notice(document.path, squeezed(document.text)),)


@dataclass(frozen=True)
class _Page:
    """One document, as it is searched for one job."""

    document: Document
    topic: str
    subject: re.Pattern[str]
    read: frozenset[str]
    is_own: bool

    def section(self, section: list[Passage], place: Place) -> Iterator[Notice]:
        body = " ".join(passage.text for passage in section if passage.kind != "heading")
        titles = " ".join(section[0].headings)
        if place == "aside" and not self.topic and cue("current").search(titles):
            place = "disclaimed"
        for passage in section:
            if stands(passage) and self._is_ours(passage) and not self._is_read(passage):
                yield self._notice(passage.text, section)
        urgent = cue("pressing" if place == "aside" else "urgent").search(titles)
        if halts(body) and self.subject.search(body) and not words(titles) - known("stop"):
            yield self._notice(body, section, stops=True)
        elif body and urgent and (place == "own" or self.subject.search(f"{titles} {body}")):
            yield self._notice(body, section)
        else:
            # A short note is about whatever it names anywhere.
            short = self.topic == "index" and len(self.document.text) < NOTE_CHARS // 2
            note = place == "other" and (not self.topic or short)
            named = note and self.subject.search(body * (len(body) < NOTE_CHARS) + f" {titles}")
            yield from self.sentences(section, place, bool(named))

    def sentences(self, section: list[Passage], place: Place, named: bool = False) -> Iterator[Notice]:
        has_a_say = place in ("own", "other")
        is_note = has_a_say and not self.topic
        on_trade = is_note and any(cue("trade").search(passage.text) for passage in section)
        for passage in self._run_on(section) if has_a_say else section:
            for sentence in (each for each in passage.sentences if each not in self.read):
                if (self.topic and cue("foreign").search(sentence)) or self._has_a_new_field(sentence, place):
                    yield self._notice(sentence, section)
                elif may_bind(passage.kind, sentence, place) or self._is_news(passage, sentence, place):
                    if named or self._is_on_subject(passage, sentence, place):
                        if self._is_new(sentence):
                            yield self._notice(sentence, _kin(passage, section) if self.topic else section)
                    elif on_trade:
                        yield self._notice(sentence, section, faint=True)
                elif is_note and self.subject.search(sentence) and not is_idle(sentence):
                    is_plain = is_like_a_notice(self.document) and is_statement(passage.kind, sentence)
                    yield self._notice(sentence, section, faint=not is_plain)

    @cached_property
    def _names(self) -> frozenset[str]:
        """The stems of the names that the policy's own checks define."""
        return frozenset(words(" ".join(re.findall(r"`[a-z][\w.-]*`", " ".join(self.read)))))

    def _has_a_new_field(self, sentence: str, place: Place) -> bool:
        """A field that no rule speaks of has no business in a policy's glossary or history either."""
        is_ours = place in ("other", "disclaimed") and (self.is_own or self.topic == "security")
        if not is_ours or not _FIELD.search(sentence):
            return False
        fields = words(" ".join(_FIELD.findall(plainly(sentence))))
        return bool(fields - self._names - vocabulary(self.topic) - vocabulary("security"))

    def _is_new(self, sentence: str) -> bool:
        stops = halts(sentence) and self.subject.search(sentence)
        return bool(stops) or not is_familiar(sentence, self.topic, self._names)

    def _is_on_subject(self, passage: Passage, sentence: str, place: Place) -> bool:
        """Where a document has a say, a sentence goes on about what its paragraph has named so far."""
        before = passage.text[: passage.text.find(sentence)] if place in ("own", "other") else ""
        if self.subject.search(before + sentence):
            return True
        leads = passage.kind == "paragraph" and passage.text.endswith(":")
        return place == "own" and bool(leads or is_firm(passage.kind, sentence) or cue("thing").search(passage.text))

    def _is_news(self, passage: Passage, sentence: str, place: Place) -> bool:
        """Whether a policy says something of the job that is a condition or is tied to today, in whatever mood."""
        if self.topic in ("", "index") or place not in ("own", "other") or not self.subject.search(sentence):
            return False
        return is_topical(sentence) or bool(cue("conditions").search(passage.lead))

    def _is_ours(self, passage: Passage) -> bool:
        return bool(self.subject.search(passage.text) or (self.is_own and cue("thing").search(passage.text)))

    def _is_read(self, passage: Passage) -> bool:
        return all(each in self.read or is_familiar(each, self.topic) for each in passage.sentences)

    def _is_tacked_on(self, passage: Passage) -> bool:
        last = self.document.passages[-2:]
        return bool(self.topic) and passage == last[-1] and last[0].kind != "heading"

    def _run_on(self, section: list[Passage]) -> Iterator[Passage]:
        """The passages, where a list of fragments that ends a sentence is joined to that sentence."""
        lists, joined = defaultdict[str, list[Passage]](list), set[Passage]()
        for item in (passage for passage in section if passage.kind == "item"):
            lists[item.lead].append(item)
        for passage in section:
            items = lists.pop(passage.text, []) if passage.text.endswith(":") else []
            fragments = all(len(item.sentences) == 1 and item.text not in self.read for item in items)
            if items and fragments and (not self.topic or items[0].text[:1].islower()):
                joined.update(items)
                yield replace(passage, text=f"{passage.text} {', '.join(item.text for item in items)}")
            elif passage not in joined:
                yield passage

    def _notice(self, text: str, around: list[Passage], stops: bool = False, faint: bool = False) -> Notice:
        title = " ".join(around[0].headings[bool(self.topic) :])
        tacked_on = self._is_tacked_on(around[-1]) and text in around[-1].text
        if not self.topic and len(self.document.text) < NOTE_CHARS:
            around = [p for p in self.document.passages if p.headings == around[0].headings[: len(p.headings)]]
        told = tuple(sentence for passage in around if passage.kind != "heading" for sentence in passage.sentences)
        return Notice(self.document.path, text, stops, title, told, faint, tacked_on)


def _kin(passage: Passage, section: list[Passage]) -> list[Passage]:
    """A passage with the list that it leads, or with the lead of its list."""
    return [p for p in section if p.lead == passage.text or p.text == passage.lead or passage.text.startswith(p.text)]
