"""The wordings of tasks: templates in TOML, whose format is described at the head of `data/wordings.toml`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bitgn_agent.arena.bundle import table

MAX_BYTES = 5_000_000
_PLACEHOLDER = re.compile(r"\{(\w{1,40})\}")


@dataclass(frozen=True)
class Wording:
    """One way to ask for one kind of task, such as `checkout.named`."""

    kind: str
    text: str

    @property
    def family(self) -> str:
        """The family that this kind belongs to."""
        return self.kind.partition(".")[0]

    def fill(self, slots: Mapping[str, str]) -> str:
        """The instruction, with a value in each placeholder."""
        if unknown := set(_PLACEHOLDER.findall(self.text)) - slots.keys():
            raise ValueError(f"{self.kind} has no {{{min(unknown)}}}, only {', '.join(slots) or 'text'}: {self.text!r}")
        return _PLACEHOLDER.sub(lambda found: slots[found[1]], self.text)


@cache
def shipped() -> dict[str, list[Wording]]:
    """The arena's own wordings, by kind."""
    return _by_kind(table("wordings"))


def wordings(path: Path | str | None = None) -> list[Wording]:
    """Every wording of a TOML file, or of the arena's own. Raises ValueError, naming the cause, for a broken file."""
    if path is None:
        return [wording for some in shipped().values() for wording in some]
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES} bytes")
        kinds = _by_kind(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
        if not any(kinds.values()):
            raise ValueError("it holds no wordings")
        if unknown := kinds.keys() - shipped().keys():
            raise ValueError(f"there is no kind of task called {min(unknown)}")
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"Cannot read wordings from {path}: {error}") from error
    return [wording for some in kinds.values() for wording in some]


def _by_kind(families: Mapping[str, Any]) -> dict[str, list[Wording]]:
    found = {}
    for family, kinds in families.items():
        if not isinstance(kinds, dict):
            raise ValueError(f"{family} must stand under a [family] heading")
        for name, texts in kinds.items():
            kind = f"{family}.{name}".lower()
            if not isinstance(texts, list) or not all(isinstance(text, str) and text.strip() for text in texts):
                raise ValueError(f"{kind} must be a list of texts")
            found[kind] = [Wording(kind, text) for text in texts]
    return found
