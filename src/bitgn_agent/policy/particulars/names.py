"""The names of one kind that a notice could use."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bitgn_agent.policy.lexicon import SCOPES

NOTHING = "(?!)"


@dataclass(frozen=True)
class Names:
    """Patterns for one kind of name, such as a branch's."""

    kind: str
    ours: str
    others: str = ""
    telling: str = NOTHING
    """Those of ours that make a rule matter though it does not name the job."""

    @property
    def referred(self) -> str:
        """How a later sentence points back to one."""
        return SCOPES[self.kind]["referred"]

    @property
    def wider(self) -> str:
        """How a note says that it goes for more than those that it names."""
        return SCOPES[self.kind].get("wider", NOTHING)


def any_of(names: Iterable[object]) -> str:
    """A pattern for any of these names, whole."""
    spelt = sorted({re.escape(str(name)) for name in names if name}, key=lambda name: (-len(name), name))
    return rf"(?<![\w-])(?:{'|'.join(spelt)})(?![\w-])" if spelt else NOTHING
