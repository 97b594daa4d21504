"""How the guard says no, and how a model backs an effect that has no rule."""

from bitgn_agent.core.base import Value


class Refused(Exception):
    """The guard will not let this through. Its text is one sentence that a model can act on."""


class Citation(Value):
    """The workspace document that prescribes an effect, and its words."""

    path: str
    quote: str
