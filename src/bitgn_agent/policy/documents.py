"""Which document governs what."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from bitgn_agent.core.decision import Abstain
from bitgn_agent.policy.lexicon import TOPICS
from bitgn_agent.policy.markdown import Passage, passages
from bitgn_agent.shop import Shop

MAX_DOCUMENT_CHARS = 200_000
MAX_DOCUMENTS = 300
_PATH = re.compile(r"/?docs/[\w./-]*\w\.md", re.I)


@dataclass(frozen=True, slots=True)
class Document:
    """A workspace document."""

    path: str
    text: str

    @property
    def passages(self) -> tuple[Passage, ...]:
        """Its passages."""
        return passages(self.text)


@lru_cache(maxsize=256)
def _governing(agents_md: str, documents: tuple[str, ...]) -> dict[str, str]:
    """AGENTS.MD's word where it routes a topic to one document, and else the file's name."""
    sentences = (
        s for block in re.split(r"\n\s{0,8}[-*\n]", agents_md) for s in re.split(r"(?<=\.)\s+(?=[A-Z])", block)
    )
    routes = [(" ".join(_PATH.sub("", s).split()), paths) for s in sentences if (paths := _PATH.findall(s))]
    found = {}
    for topic, about in TOPICS.items():
        routed = {"/" + p.lstrip("/") for s, paths in routes if re.search(about["routed"], s, re.I) for p in paths}
        named = _named(about["file"], documents)
        if len(routed) == 1 and routed <= set(documents):
            found[topic] = routed.pop()
        elif named:
            found[topic] = min(named, key=len)
    return found


@lru_cache(maxsize=1024)
def _named(pattern: str, documents: tuple[str, ...]) -> list[str]:
    return [path for path in documents if re.fullmatch(pattern, path.rpartition("/")[2], re.I)]


def governing(shop: Shop) -> dict[str, str]:
    """The path of each topic's document."""
    return _governing(shop.layout.agents_md[:MAX_DOCUMENT_CHARS], shop.layout.documents)


async def read(shop: Shop, paths: Iterable[str]) -> list[Document]:
    """Some documents, in one wave."""
    paths = list(dict.fromkeys(paths))
    if len(paths) > MAX_DOCUMENTS:
        raise Abstain(f"the workspace has {len(paths)} documents, and the limit is {MAX_DOCUMENTS}")
    return list(await asyncio.gather(*(_read(shop, path) for path in paths)))


async def _read(shop: Shop, path: str) -> Document:
    text = shop.layout.agents_md if path.lower() == "/agents.md" else await shop.text(path)
    if len(text) > MAX_DOCUMENT_CHARS:
        raise Abstain(f"{path} has {len(text):,} characters, and the limit for a document is {MAX_DOCUMENT_CHARS:,}")
    return Document(path, text)


async def document(shop: Shop, topic: str) -> Document | None:
    """The document that governs a topic, if the workspace has one."""
    path = governing(shop).get(topic)
    return await _read(shop, path) if path else None


def cite(shop: Shop, *topics: str) -> tuple[str, ...]:
    """The paths of some topics' documents, to cite. The tree has shown them, so this costs no call."""
    paths = tuple(filter(None, map(governing(shop).get, topics)))
    shop.see(*paths)
    return paths


async def upload_root(shop: Shop) -> str:
    """The folder in which uploads lie."""
    attachments = await document(shop, "attachments")
    folders = re.findall(r"`(/[\w/-]+)`", attachments.text) if attachments else []
    return str(next((folder for folder in folders if shop.layout.under(folder)), "/uploads")).rstrip("/")
