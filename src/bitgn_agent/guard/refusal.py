"""How the guard says no, and how a model backs an effect that has no rule."""

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Decision


class Refused(Exception):
    """The guard will not let this through. Its text is one sentence that a model can act on."""

    def __init__(self, reason: str, decision: Decision | None = None) -> None:
        super().__init__(reason)
        self.decision = decision
        """The policy's own refusal, where there is one: a safe answer if nothing better comes."""


class Citation(Value):
    """The workspace document that prescribes an effect, and its words."""

    path: str
    quote: str
