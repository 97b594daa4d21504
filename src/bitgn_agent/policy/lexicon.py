"""The words, cues and rewrites of this package's TOML files: what code may claim to understand in a policy."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import snowballstemmer


def table(name: str) -> dict[str, Any]:
    """One of this package's TOML files."""
    return tomllib.loads(files("bitgn_agent.policy").joinpath(f"{name}.toml").read_text("utf-8"))


_DATA, _SCOPE = table("lexicon"), table("scope")
_CUES: dict[str, list[str]] = _DATA["cue"] | _SCOPE["cue"]
_NUMBERS: list[str] = _DATA["words"]["numbers"].split()
_COUNTED = re.compile(rf"(?<![\w-])(?<!ty )(?:{'|'.join(_NUMBERS)})(?= (?:lines|days?|hours?|percent)\b)", re.I | re.A)
_STEMMER = snowballstemmer.stemmer("english")
TOPICS: dict[str, dict[str, str]] = _DATA["topic"]
ACTIONS: dict[str, dict[str, Any]] = _DATA["action"]
SCOPES: dict[str, dict[str, str]] = _SCOPE["scope"]
STEPS: dict[str, dict[str, str]] = _SCOPE["step"]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return str(_STEMMER.stemWord(word)) if word.isalpha() and len(word) < 40 else word


def words(text: str) -> set[str]:
    """The stems in a text."""
    return set(stems(text)) - {";", ","}


def stems(text: str) -> list[str]:
    """The stems in a text, in order, with its commas and semicolons. Paths and placeholders are left out."""
    text = re.sub(r"max\( ?on_hand ?- ?reserved, ?0 ?\)", "same_day_formula", text)
    text = re.sub(r"(?<![\w/])(?:docs|proc)?(?:/[\w.$-]*)+|<\w+>|'s\b", " ", text.lower())
    return [_stem(word) for word in re.findall(r"3ds(?:-\w+)?|\w+|[%€$;,]", text)]


@lru_cache(maxsize=20_000)
def plainly(text: str) -> str:
    """A sentence in the words that the readers know, by the rewrites of plain.toml."""
    text = _COUNTED.sub(lambda word: str(_NUMBERS.index(word[0].lower()) + 1), text)
    for pattern, usual in _rewrites():
        text = pattern.sub(usual, text).lstrip(" ,")
    return " ".join(text.split())


@cache
def _rewrites() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern, re.I), usual) for pattern, usual in table("plain")["rewrites"]]


def compile_all() -> None:
    """Fill the caches that reading a policy would otherwise fill inside a trial."""
    for name in _DATA["cue"]:
        cue(name)
    _rewrites()
    for name in _DATA["words"]:
        known(name)


def synonyms(found: set[str]) -> set[str]:
    """The stems, each replaced by the head of its line in the [synonyms] table."""
    return {_heads().get(stem, stem) for stem in found}


@cache
def _heads() -> dict[str, str]:
    return {stem: _stem(head) for head, others in _DATA["synonyms"].items() for stem in words(others)}


@cache
def cue(name: str) -> re.Pattern[str]:
    """A pattern of a [cue] table."""
    return re.compile("|".join(_CUES[name]), re.I)


@cache
def known(*names: str) -> frozenset[str]:
    """The stems of some lists of the [words] table."""
    return frozenset(words(" ".join(_DATA["words"].get(name, "") for name in names)))
