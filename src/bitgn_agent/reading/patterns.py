"""The pattern language of the data files: regular expressions whose atoms are whole words.

    check out         these words in a row           (a|b c)  a? a{0,3}  (?! a)  (?= a)   as in a regular expression
    basket~           with or without a plural s     refund*  *ed        any ending, any beginning
    @basket           an entity of that type         $name               a macro of language.toml
    _  ..3            any word; up to three words    ^  END              the start and the end of a clause
    ,  .  QUERY       a pause, a stop, a "?"         [ ... ]             the slot's value

There is no unbounded repetition, so no instruction can make a pattern slow.
"""

import re
from collections.abc import Iterable, Mapping

_WORD = r"[^ .,?]+ "
_FIXED = {
    "^": r"(?<=[.,?] )",
    "END": r"(?=[.,?] )",
    "QUERY": r"(?:\? )",
    ",": "(?:, )",
    ".": r"(?:\. )",
    "_": f"(?:{_WORD})",
    "(": "(?:",
    "[": "(",
    "]": ")",
}
_ATOM = re.compile(r"\(\?[!=]|\.\.\d+|\{\d*,?\d+\}|[$@*]?\w+[~*]?|\S")


def compile_any(patterns: Iterable[str], macros: Mapping[str, str]) -> re.Pattern[str]:
    """One expression that matches any of the patterns, in a line of words that each end in a space."""
    body = "|".join(_translate(pattern, macros) for pattern in patterns)
    return re.compile(f"(?<= )(?:{body or '(?!)'})")


def words_in(pattern: str) -> list[str]:
    """The plain words that a pattern spells out."""
    return re.findall(r"(?<![$@*\w])[a-z]+(?![\w*])", pattern)


def _translate(pattern: str, macros: Mapping[str, str]) -> str:
    return "".join(_atom(atom, macros) for atom in _ATOM.findall(pattern))


def _atom(atom: str, macros: Mapping[str, str]) -> str:
    if atom in _FIXED:
        return _FIXED[atom]
    if atom.startswith(".."):
        return f"(?:{_WORD}){{0,{atom[2:]}}}?"
    if atom.startswith("$"):
        return f"(?:{_translate(macros[atom[1:]], macros)})"
    if atom[0] in "(){|?":
        return atom
    if not re.fullmatch(r"[@*]?\w+[~*]?", atom):
        raise ValueError(f"{atom!r} has no meaning in a pattern")
    return "(?:" + atom.replace("*", "[a-z]{0,20}").replace("~", "s?") + " )"
