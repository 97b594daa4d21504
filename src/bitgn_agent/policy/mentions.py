"""Passages that name the caller or a record at hand, and so bear on a job whatever else they say."""

import re
from collections.abc import Iterable
from functools import lru_cache

from bitgn_agent.policy.addenda import addendum
from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.notices import Notice
from bitgn_agent.policy.particulars import skus_of
from bitgn_agent.shop.records import Record

_NUMBERED = r"([A-Za-z]{1,20}[-_]?)([0-9]{1,12})"
_RANGE = re.compile(rf"\b{_NUMBERED}(?:\s+(?:through|to|up to|until)\s+| ?(?:-|–|\.\.) ?)\1?([0-9]{{1,12}})\b")


def mentions(library: Iterable[Document], caller: str, records: Iterable[Record]) -> list[Notice]:
    """Whatever the documents say of them. An addendum is judged by its date instead."""
    ids = {caller, *(id for record in records for id in _ids(record))}
    return [notice for document in library for notice in _naming(document, ids)]


def _ids(record: Record) -> set[str]:
    """A record's id, those of the records that it points to, and its SKUs."""
    linked = (value for key, value in record.data.items() if key.endswith(("_id", "fingerprint")))
    return {id for id in (record.id, *linked, *skus_of(record)) if id and isinstance(id, str)}


def _naming(document: Document, ids: set[str]) -> list[Notice]:
    present = {id for id in ids if id in document.text} | _ranges_around(document, ids)
    if not present or addendum(document):
        return []
    naming = (p for p in document.passages if p.kind != "code" and set(re.findall(r"[\w-]+", p.text)) & present)
    return [Notice(document.path, passage.text) for passage in naming]


def _ranges_around(document: Document, ids: set[str]) -> set[str]:
    """The first id of each range, such as "r-10 to r-19", that takes in one of these."""
    spans = _ranges(document.text)
    ours = [(found[1], int(found[2])) for id in ids if spans and (found := re.fullmatch(_NUMBERED, id))]
    return {
        head + first
        for head, first, last in spans
        if any(head == stem and int(first) <= number <= int(last) for stem, number in ours)
    }


@lru_cache(maxsize=1024)
def _ranges(text: str) -> list[tuple[str, str, str]]:
    return _RANGE.findall(text.replace("`", ""))
