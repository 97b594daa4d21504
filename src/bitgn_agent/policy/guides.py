"""Guides that are written as prose: each sentence is a rule that code implements, is background, or stops the job."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from bitgn_agent.core.decision import Abstain
from bitgn_agent.policy.lexicon import table
from bitgn_agent.policy.markdown import passages
from bitgn_agent.shop.tables import plain_text, quoted

MAX_CHARACTERS = 50_000
MAX_SENTENCE = 1_000

_LITERAL = re.compile(r"`([^`]+)`[.,;]?")


@dataclass(slots=True)
class Guide:
    """What a guide says, by the name of the rule in `guides.toml`."""

    values: dict[str, str] = field(default_factory=dict)
    """Each rule that is stated, with its value if it has one."""
    literals: dict[str, list[str]] = field(default_factory=dict)
    """The fenced blocks and the bullets in backticks that follow a rule."""


@cache
def cues() -> dict[str, Any]:
    """The contents of `guides.toml`."""
    return table("guides")


@lru_cache(maxsize=32)
def read_guide(job: str, text: str, path: str) -> Guide:
    """Account for every sentence, or raise Abstain with the first that bears on the job and is no known rule."""
    guide, rules, last = Guide(), cues()[job]["rules"], ""
    for kind, passage in _parts(plain_text(text, path, MAX_CHARACTERS)):
        if kind == "literal":
            guide.literals.setdefault(last, []).append(passage)
        elif stated := _stated(passage, cues()[job]):
            last = next(iter(stated))
            if any(guide.values.setdefault(name, value) != value for name, value in stated.items()):
                raise Abstain(f"{path} says {quoted(passage)}, which contradicts an earlier rule.")
        elif _bears(passage, "" if kind == "heading" else cues()[job]["subject"]):
            raise Abstain(f"{path} says {quoted(passage)}, which bears on the job and is no rule that code knows.")
    if missing := [name for name, rule in rules.items() if rule.get("needed") and name not in guide.values]:
        raise Abstain(f"{path} does not state these rules, which the {job} workflow follows: {', '.join(missing)}.")
    return guide


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """The kind and text of each literal, heading and sentence."""
    for passage in passages(text):
        if passage.kind == "code":
            yield "literal", passage.text
        elif passage.kind == "item" and (literal := _LITERAL.fullmatch(passage.text)):
            yield "literal", literal[1]
        else:
            yield from ((passage.kind, sentence) for sentence in passage.sentences)


def _stated(sentence: str, job: Mapping[str, Any]) -> dict[str, str]:
    """The rules that a sentence states, with their values; none unless they account for every word of it."""
    text = sentence.replace("`", "").rstrip(".:! ") if len(sentence) <= MAX_SENTENCE else ""
    stated, known, names, rest = {}, f"{cues()['filler']} {job['words']}".split(), 0, text
    for name, rule in job["rules"].items():
        found = [match for cue in rule["cues"] if (match := re.search(cue, text, re.I))]
        if len(found) < len(rule["cues"]):
            continue
        stated[name], names = "", names + rule.get("names", 0)
        known += rule["words"].split()
        for slot in (match for match in found if "value" in match.re.groupindex):
            start, end = slot.span("value")
            stated[name], rest = slot["value"], rest[:start] + " " * (end - start) + rest[end:]
    other = [word for word in re.findall(r"\w+", rest) if word.lower() not in known]
    return stated if len(other) <= names and all(word[0].isupper() and not _bears(word) for word in other) else {}


def _bears(sentence: str, subject: str = "") -> bool:
    words = set(re.findall(r"[\w']+", sentence.lower().replace("do not", "don't")))
    if "`" in sentence or any("_" in word.strip("_") for word in words):
        return True
    order, past = (not words.isdisjoint(cues()[kind].split()) for kind in ("order", "past"))
    return order or (not past and not words.isdisjoint(subject.split()))
