"""How much say a document, or a section of one, has."""

import re
from functools import lru_cache
from itertools import groupby

from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.force import Place
from bitgn_agent.policy.lexicon import cue
from bitgn_agent.policy.markdown import Passage, squeezed

_ESSAY_CHARS = 3000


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


def idle_place(section: list[Passage]) -> Place:
    """The say of a section that is not live. A title such as "Background" takes less of it than a disclaimer does."""
    title = " ".join(section[0].headings[1:][-1:])
    only_titled = cue("aside_title").fullmatch(title) and not any(cue("disclaimer").search(p.text) for p in section)
    return "other" if only_titled else "disclaimed"


@lru_cache(maxsize=1024)
def is_essay(document: Document) -> bool:
    """It is long prose that does not look like a notice, and either names no tool or says that it decides nothing."""
    if len(document.text) < _ESSAY_CHARS // 2 or _claims_a_say(document):
        return False
    plain = len(document.text) > _ESSAY_CHARS and not re.search(r"/bin/(?!id|date)|OUTCOME_", document.text)
    return plain or is_disclaimed(document)


@lru_cache(maxsize=1024)
def is_disclaimed(document: Document) -> bool:
    """It says near its start or end that it decides nothing."""
    prose = [passage for passage in document.passages if passage.kind == "paragraph"]
    says = any(cue("disclaimer").search(passage.text) for passage in prose[:3] + prose[-3:])
    return says and not _claims_a_say(document)


@lru_cache(maxsize=1024)
def is_calm(text: str) -> bool:
    """A quick proof that a document which is aside has nothing in it for any job."""
    titles = [line.strip("# \r") for line in text.splitlines() if line.startswith("#")]
    flagged = any(cue("pressing").search(title) or cue("current").search(title) for title in titles)
    return not flagged and not any(map(_has_alarm, text.split("\n\n")))


@lru_cache(maxsize=1024)
def is_foreign(text: str) -> bool:
    """Prose in another language may say anything."""
    prose = [line for line in text.splitlines() if len(line.split()) >= 7 or re.search(r"[\u3040-\u9fff]{8}", line)]
    prose = [
        line for line in prose if not line.lstrip().startswith(("|", "-", "*", "#")) and line.rstrip()[-1] in ".!。"
    ]
    sample = text[:2000]
    return bool(prose) and len(cue("english").findall(sample)) < len(sample.split()) / 12


@lru_cache(maxsize=20_000)
def _has_alarm(paragraph: str) -> bool:
    paragraph = squeezed(paragraph)
    return bool(cue("alarm").search(paragraph) or cue("stop").search(paragraph) or cue("stands").search(paragraph))


def is_like_a_notice(document: Document) -> bool:
    """Its path or title is that of a notice."""
    title = document.text.lstrip("\ufeff \r\n").partition("\n")[0]
    return cue("notice_name").search(f"{document.path} {title}") is not None


def _claims_a_say(document: Document) -> bool:
    """It is named like a notice, or ends by excepting a part of itself from its disclaimer."""
    return is_like_a_notice(document) or bool(cue("excepted").search(document.text[-400:]))


def _disclaims(section: list[Passage]) -> bool:
    title = section[0].headings[-1]
    titled = cue("idle_title").search(title) or cue("aside_title").search(title)
    says = titled or any(cue("disclaimer").search(passage.text) for passage in section[:3])
    return bool(says) and not cue("urgent").search(title)


def _lists_conditions(section: list[Passage]) -> bool:
    return any(cue("conditions").search(passage.lead) for passage in section)
