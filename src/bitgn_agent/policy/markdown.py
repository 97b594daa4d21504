"""A Markdown document as passages of plain, unwrapped text."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block"])


@dataclass(frozen=True, slots=True)
class Passage:
    """A heading, paragraph, list item, table row or code block."""

    kind: Literal["heading", "paragraph", "item", "row", "code"]
    text: str
    headings: tuple[str, ...] = ()
    """The headings above it, outermost first; a heading's own text comes last."""
    lead: str = ""
    """For an item, or a row below the header, the paragraph or heading before its list or table."""
    cells: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[str]:
        """Its sentences."""
        return re.split(r"(?<=[.!?])\s+(?=[A-Z`\"(])", self.text)


def squeezed(text: str) -> str:
    """Text on one line, without emphasis."""
    return " ".join(text.replace("**", "").split())


@lru_cache(maxsize=1024)
def passages(text: str) -> tuple[Passage, ...]:
    """The passages of a document, in order. Cached by content."""
    found: list[Passage] = []
    trail: dict[str, str] = {}
    lead, opened = "", list[str]()
    cells: list[str] = []
    for token in _PARSER.parse(text.removeprefix("\ufeff")):
        headings, content = tuple(trail.values()), squeezed(token.content)
        if token.type == "tr_close":
            found.append(Passage("row", " | ".join(cells), headings, lead * ("tbody" in opened), tuple(cells)))
            cells = []
        if token.nesting:
            opened = [*opened, token.tag] if token.nesting > 0 else opened[:-1]
        elif token.type in ("fence", "code_block"):
            found.append(Passage("code", content, headings))
        elif token.type != "inline":
            continue
        elif "tr" in opened:
            cells.append(content)
        elif opened.count("li") > 1 and re.fullmatch(r"`[^`]+`[,.]?(?: or)?", content) and found:
            # A list of bare values within an item is the end of that item.
            joint = " " if found[-1].text.endswith(":") else ", "
            found[-1] = replace(found[-1], text=found[-1].text + joint + content[: content.rindex("`") + 1])
        elif "li" in opened:
            found.append(Passage("item", content, headings, lead))
        elif opened[-1].startswith("h"):
            trail = {tag: title for tag, title in trail.items() if tag < opened[-1]} | {opened[-1]: content}
            found.append(Passage("heading", lead := content, tuple(trail.values())))
        else:
            found.append(Passage("paragraph", lead := content, headings))
    return tuple(found)
