"""The data files: the language that all jobs share, and what each job adds to it."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from bitgn_agent.reading.patterns import Alphabet

_DATA = files("bitgn_agent.reading") / "data"


@dataclass(frozen=True)
class Entry:
    """One way to ask for a job. docs/reading.md explains the keys."""

    name: str
    job: str
    cues: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    plainer: tuple[str, ...] = ()
    frames: tuple[str, ...] = ()
    alarms: tuple[str, ...] = ()
    bars: tuple[str, ...] = ()
    one_of: tuple[str, ...] = ()
    tolerance: int = 0
    settled: bool = False
    defaults: Mapping[str, Any] = field(default_factory=dict)
    slots: Mapping[str, str | list[str]] = field(default_factory=dict)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words that may stand in this job's request and change nothing about it."""
        words = word_set(" ".join(("$filler", *self.words)))
        return words | {word.removesuffix("e") + "ing" for word in words}

    @cached_property
    def cue_words(self) -> frozenset[str]:
        """The words that the cues spell out."""
        return spelt_words(self.cues)


@cache
def load(name: str) -> dict[str, Any]:
    """A data file, by its name without the suffix."""
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def pattern(*alternatives: str) -> re.Pattern[str]:
    """Any of these patterns, compiled on first use."""
    return alphabet().compile("|".join(alternatives))


@cache
def shared(*names: str) -> tuple[str, ...]:
    """The patterns that language.toml lists under these names."""
    return tuple(_strings([load("language")["patterns"][name] for name in names]))


@cache
def word_set(listing: str) -> frozenset[str]:
    """The words of a listing, in which `$name` stands for a list of language.toml and `~` adds the plural."""
    found: set[str] = set()
    for word in listing.split():
        if word.startswith("$"):
            found |= word_set(load("language")["lists"][word[1:]])
        else:
            found |= {word.removesuffix("~"), word.replace("~", "s")}
    return frozenset(found)


def spelt_words(patterns: Iterable[str]) -> frozenset[str]:
    """The words that some patterns spell out."""
    return word_set(" ".join(re.findall(r"(?<![$@*\w])\w+~?(?![\w*])", " ".join(patterns))))


@cache
def entries() -> tuple[Entry, ...]:
    """The entries of data/jobs. One that others are `like` is only their common part."""
    names = sorted(file.name.removesuffix(".toml") for file in (_DATA / "jobs").iterdir())
    tables = {name: table for file in names for name, table in load(f"jobs/{file}").items()}
    merged: dict[str, Any] = {name: {"job": name} | _inherit(table, tables) for name, table in tables.items()}
    common = {table.get("like") for table in tables.values()}
    return tuple(Entry(name=name, **table) for name, table in merged.items() if name not in common)


@cache
def known_words() -> frozenset[str]:
    """Every word in the data: what a typing slip may be mended to."""
    return word_set(" ".join(re.findall(r"(?<![$@*\w])[a-z]+~?(?![\w*])", _everything())))


@cache
def remark_words() -> frozenset[str]:
    """The words of remarks.toml. They are no typing slips, and none is mended to them."""
    return spelt_words(_strings(load("remarks")))


@cache
def alphabet() -> Alphabet:
    """The alphabet of every word in the data."""
    language = load("language")
    lists = {name: "|".join(listing.split()) for name, listing in language["lists"].items()}
    patterns = {name: "|".join(_strings(value)) for name, value in language["patterns"].items()}
    return Alphabet(" ".join((_everything(), *_strings(load("remarks")))), lists | patterns)


@cache
def _everything() -> str:
    data = [load("language"), load("paraphrases"), *(vars(entry) for entry in entries())]
    return " ".join(dict.fromkeys(_strings(data)))


def _inherit(table: dict[str, Any], tables: dict[str, Any]) -> dict[str, Any]:
    merged = _inherit(tables[table["like"]], tables) if "like" in table else {}
    for key, value in table.items():
        if isinstance(value, dict):
            merged[key] = merged.get(key, {}) | value
        elif key in ("job", "tolerance", "settled"):
            merged[key] = value
        elif key != "like":
            merged[key] = (*merged.get(key, ()), *_strings(value))
    return merged


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
