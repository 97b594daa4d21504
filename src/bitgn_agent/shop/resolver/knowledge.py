"""General knowledge, loaded from the TOML files in `data/`. Nothing here knows a particular shop."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from bitgn_agent.shop.resolver.spelling import stem, words_of

Phrase = tuple[str, ...]


@cache
def table(name: str) -> dict[str, Any]:
    """One data file."""
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def phrase(text: str) -> Phrase:
    """The stems of a few words."""
    return tuple(map(stem, words_of(text)))


def rewritten(words: Sequence[str], rules: Mapping[Phrase, Phrase]) -> list[str]:
    """The words with each phrase of the rules replaced, longest first."""
    result: list[str] = []
    at = 0
    while at < len(words):
        said = next((p for size in (5, 4, 3, 2, 1) if (p := tuple(words[at : at + size])) in rules), None)
        result += rules[said] if said else [words[at]]
        at += len(said) if said else 1
    return result


def synonyms(groups: Mapping[str, str]) -> dict[Phrase, Phrase]:
    """Rules for `rewritten` from a table of `usual = "other, another"`."""
    return {phrase(other): phrase(usual) for usual, others in groups.items() for other in others.split(",")}


@dataclass(frozen=True, slots=True)
class Scale:
    """What a word such as "larger" asks for."""

    direction: int
    """1 for more, -1 for less, 0 for the middle."""
    about: Phrase
    """Words for the measure that it compares, the likeliest first; empty for size at large."""
    extreme: bool
    typical: Mapping[str, float]
    """What the word means by itself, by unit, where a family has too few sizes to tell."""
    named: bool = False
    """It means nothing unless a measure is named, like the "most" of "the most torque"."""


@dataclass(frozen=True)
class Knowledge:
    """The language and the trade, as stems. The data files say what each table means."""

    same: Mapping[Phrase, Phrase]
    suggests: Mapping[frozenset[str], frozenset[str]]
    explains: Mapping[frozenset[str], frozenset[str]]
    measures: Mapping[frozenset[str], frozenset[str]]
    capacities: frozenset[str]
    parts: frozenset[str]
    rivals: tuple[frozenset[str], ...]
    unmarked: frozenset[str]
    goods: frozenset[str]
    consumables: frozenset[str]
    supplies: frozenset[str]
    demands: frozenset[str]
    materials: frozenset[str]
    features: frozenset[str]
    standards: frozenset[str]
    numbers: Mapping[str, float]
    units: Mapping[str, tuple[str, float]]
    scales: Mapping[str, Scale]
    stop: frozenset[str]
    vague: frozenset[str]
    everyday: frozenset[str]
    settings: frozenset[str]
    loose: frozenset[str]
    activities: frozenset[str]
    vocabulary: frozenset[str]

    def is_slight(self, term: object) -> bool:
        """Whether a word could be said of any goods at all."""
        return term in self.vague or term in self.loose or term in self.scales

    @cached_property
    def distinctions(self) -> frozenset[str]:
        """The words by which variants differ: materials, sorts, parts and selling points."""
        causes = frozenset(word for cause in self.suggests if len(cause) == 1 for word in cause)
        words = causes.union(self.materials, self.features, self.demands, self.parts, *self.rivals)
        return frozenset(word for word in words - self.settings - self.vague - self.everyday if len(word) > 2)

    def cues(self, label: str) -> set[str]:
        """The words by which people speak of a measure, such as "weighs" for `weight_kg`."""
        words = set(rewritten(label.split(), self.same))
        return {cue for key, cues in self.measures.items() if key <= words for cue in cues}


@cache
def knowledge() -> Knowledge:
    """The knowledge, read once."""
    language, trade = table("language"), table("trade")
    same = synonyms(language["same"]) | synonyms(trade["same"])

    def stems(text: str) -> frozenset[str]:
        return frozenset(word for part in text.split(",") for word in rewritten(phrase(part), same))

    def listed(text: str) -> frozenset[str]:
        return frozenset(phrase(text))

    def links(rows: Mapping[str, str]) -> dict[frozenset[str], frozenset[str]]:
        linked: dict[frozenset[str], frozenset[str]] = defaultdict(frozenset)
        for causes, effects in rows.items():
            for cause in causes.split(","):
                linked[stems(cause)] |= stems(effects.replace(" ", ","))
        return dict(linked)

    return Knowledge(
        same=same,
        suggests=links(trade["suggests"]),
        explains=links(trade["explains"]),
        measures=links(trade["measures"]),
        capacities=listed(trade["capacities"]),
        parts=listed(trade["parts"]),
        rivals=tuple(map(listed, trade["rivals"])),
        unmarked=listed(trade["unmarked"]),
        standards=listed(trade["standards"]),
        goods=listed(trade["goods"]),
        consumables=listed(trade["consumables"]),
        supplies=listed(trade["supplies"]),
        demands=listed(trade["demands"]),
        materials=listed(trade["materials"]),
        features=listed(trade["features"]),
        numbers={stem(word): float(value) for word, value in language["numbers"].items()},
        units={
            stem(word): (unit, float(factor))
            for unit, sizes in language["units"].items()
            for spellings, factor in sizes.items()
            for word in spellings.split()
        },
        scales={
            word: Scale(
                row["direction"],
                phrase(row.get("about", "")),
                word.endswith("st"),
                row.get("typical", {}),
                row.get("named", False),
            )
            for row in language["scales"]
            for word in listed(row["words"])
        },
        stop=listed(language["stop"]),
        vague=listed(language["vague"]),
        everyday=listed(language["everyday"]),
        settings=listed(trade["settings"]),
        loose=listed(trade["loose"]),
        activities=listed(trade["activities"]),
        vocabulary=frozenset(word for text in _strings([language, trade]) for word in phrase(text)),
    )


def _strings(data: object) -> Iterable[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _strings(item)
