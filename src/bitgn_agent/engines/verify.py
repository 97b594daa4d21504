"""What code can check of a small model's Request: it invents nothing, drops nothing, and changes only on an order."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from bitgn_agent.core.format import SLOT
from bitgn_agent.core.request import CHANGES, Cleanup, DateQuestion, Refund, Request
from bitgn_agent.shop.layout import Layout

_OWN_WORDS = ("job", "step", "test", "kind", "fields", "separator", "question", "format")
"""The fields that a model words itself. Any other text is copied from the instruction."""
_NUMBER = re.compile(r"(?<![\w%.,/-])(\d{1,12})(?:[.,](\d{1,2}))?(?![\w/-]|[.,]\d)|(?<!\w)x(\d{1,6})\b|\b(\d{1,6})x\b")


def objection(request: Request, instruction: str, layout: Layout) -> str | None:
    """Why this reading cannot be believed, or None."""
    found = [*_misquoted(request, instruction, layout), *_miscounted(request, instruction)]
    if isinstance(request, CHANGES):
        found += _not_ordered(request, _rest(request, instruction))
    return found[0] if found else None


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))


def _has(cue: str, text: str) -> re.Match[str] | None:
    return re.search(cue, text, re.IGNORECASE | re.VERBOSE)


def _leaves(data: object, field: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(data, dict | tuple):
        for key, value in data.items() if isinstance(data, dict) else ((field, item) for item in data):
            yield from _leaves(value, key) if key not in _OWN_WORDS else ()
    else:
        yield field, data


def _given(request: Request) -> list[tuple[str, object]]:
    return list(_leaves(request.model_dump(exclude_defaults=True)))


def _quotation(text: str) -> re.Pattern[str]:
    """The same words, whatever their case and the marks between them, and not a part of a longer id or path."""
    words = re.findall(r"[^\W_]+", text) or [text]
    ending = r"(?![^\W_]|[-/_.][^\W_])" if text.startswith("/") else r"(?![^\W_])"
    start = r"\." if text.startswith(".") else r"(?<![^\W_])"
    return re.compile(start + r"[\W_]{0,4}".join(map(re.escape, words)) + ending, re.IGNORECASE)


def _rest(request: Request, instruction: str) -> str:
    """The instruction without what the request copied from it."""
    copied = [value for _, value in _given(request) if isinstance(value, str)]
    for text in sorted([*copied, getattr(request, "question", "")], key=len, reverse=True):
        instruction = _quotation(text).sub("it", instruction) if text else instruction
    return instruction


def _misquoted(request: Request, instruction: str, layout: Layout) -> Iterator[str]:
    for field, value in _given(request):
        if isinstance(value, str) and not _quotation(value).search(instruction):
            yield f"{field} {value[:80]!r} is not in the request"
        if value is True and not _has(_cues()["flags"].get(field, ""), instruction):
            yield f"the request does not ask for {field}"
    for text in (*(request.format.template or "").split(SLOT), *(request.format.yes_no or ())):
        if text not in instruction:
            yield f"the format's {text[:80]!r} is not in the request"
    if request.format.template and SLOT not in request.format.template:
        yield f"the template has no {SLOT}"
    for _, path in layout.named_in(_rest(request, instruction)):
        yield f"the request names {Path(path).stem}, which the reading leaves out"


def _miscounted(request: Request, instruction: str) -> Iterator[str]:
    if isinstance(request, DateQuestion):
        return  # its figure is worked out, as from "a fortnight"
    rest, spelt = _rest(request, instruction).lower(), _cues()["numbers"].split()
    stated = {100 * int(m[1] or m[3] or m[4]) + int((m[2] or "").ljust(2, "0")) for m in _NUMBER.finditer(rest)}
    stated |= {100 * spelt.index(word) for word in re.findall(r"[a-z]+", rest) if word in spelt}
    numbers = [(field, value) for field, value in _given(request) if type(value) is int]
    used = {value if field.endswith("_cents") else 100 * value for field, value in numbers}
    # "One" is as often a pronoun, and "none" is "fewer than 1".
    implied = {0} if isinstance(request, CHANGES) else {0, 100}
    for hundredths in sorted((stated - used - {0, 100}) | (used - stated - implied)):
        yield f"the request and the reading differ on the figure {hundredths / 100:g}"


def _not_ordered(request: Request, rest: str) -> Iterator[str]:
    cues = _cues()
    if hesitation := _has(cues["hesitation"], rest):
        yield f"{hesitation[0]!r} may hold the change back"
    order = _has(
        rf"{cues['lead']}({cues['orders'][request.step if isinstance(request, Refund) else request.job]})\b", rest
    )
    if not order or ("?" in rest and not _has(r"\byou\b", order[0])):
        yield "the request holds no plain order to make this change now"
    if path := _has(r"(?<![\w/])/(?!it\b|bin/|docs/)\w+", rest):
        yield f"the request names {path[0]}, which the reading leaves out"
    every_file = isinstance(request, Cleanup) and not request.suffixes
    if every_file and (_has(r"[\s*`'\"]\.\w", rest) or not _has(r"\b(all|every\w*|empty)\b", rest)):
        yield "the request does not say that every file goes"
