"""The pattern language of the data files: regular expressions whose atoms are whole words.

    check out         these words in a row           (a|b c)  a? a{0,3}  (?! a)  (?= a)   as in a regular expression
    basket~           with or without a plural s     refund*  *ed        any ending, any beginning
    @basket           an entity of that type         $name               a list or pattern of language.toml
    _  ..3            any word; up to three words    ^  END              the start and the end of a clause
    ,  .  QUERY       a pause, a stop, a "?"         [ ... ]             the value, or the word at fault

There is no unbounded repetition, so no instruction can make a pattern slow.
"""

import re
from collections.abc import Iterable, Mapping

MARKS = (".", ",", "?")

_FIXED = {
    "^": "(?<=[.,?])", "END": "(?=[.,?])", "QUERY": "[?]", ",": ",", ".": "[.]", "_": "[^.,?]",
    "(": "(?:", "[": "(", "]": ")", ")": ")", "|": "|", "?": "?", "(?!": "(?!", "(?=": "(?=",
}  # fmt: skip
_ATOM = re.compile(r"\(\?[!=]|\.\.\d+|\{\d*,?\d+\}|[$@*]?\w+[~*]?|\S")
_ENDINGS = ("ed", "ing", "")


class Alphabet:
    """Spells each word as one character, so that `re` matches words and a match's span counts tokens."""

    def __init__(self, data: str, macros: Mapping[str, str]) -> None:
        self.macros = macros
        self._stems = tuple(sorted(set(re.findall(r"(\w+)\*", data)), key=len, reverse=True))
        words = [*re.findall(r"@?\w+", data), *(f"{word}s" for word in re.findall(r"(\w+)~", data))]
        # A word that the data never spells is known only by its stem and its ending, such as "bypass-ed".
        words += [f"{stem}-{ending}" for stem in (*self._stems, "") for ending in _ENDINGS]
        self._letters = {word: chr(0x100 + number) for number, word in enumerate(dict.fromkeys(words))}
        self._letters |= {mark: mark for mark in MARKS}
        self._atoms = dict(_FIXED)

    def spell(self, words: Iterable[str]) -> str:
        """One character for each word."""
        return "".join(self._letters.get(word) or self._unknown(word) for word in words)

    def compile(self, pattern: str) -> re.Pattern[str]:
        """A pattern as an expression over spelt words."""
        return re.compile(self._translate(pattern))

    def _unknown(self, word: str) -> str:
        stem = next(filter(word.startswith, self._stems)) if word.startswith(self._stems) else ""
        return self._letters[f"{stem}-{next(filter(word.endswith, _ENDINGS))}"]

    def _translate(self, pattern: str) -> str:
        atoms = _ATOM.findall(pattern)
        self._atoms |= {atom: self._atom(atom) for atom in atoms if atom not in self._atoms}
        return "".join(self._atoms[atom] for atom in atoms)

    def _atom(self, atom: str) -> str:
        if atom.startswith(".."):
            return f"[^.,?]{{0,{atom[2:]}}}?"
        if atom.startswith("$"):
            return f"(?:{self._translate(self.macros[atom[1:]])})"
        if atom.startswith("{"):
            return atom
        if not re.fullmatch(r"[@*]?\w+[~*]?", atom):
            raise ValueError(f"{atom!r} has no meaning in a pattern")
        if "*" in atom:
            fits, part = str.endswith if atom[0] == "*" else str.startswith, atom.strip("*")
            return f"[{self.spell([word for word in self._letters if fits(word, part)])}]"
        return f"[{self.spell([atom[:-1], atom[:-1] + 's'])}]" if atom.endswith("~") else self._letters[atom]
