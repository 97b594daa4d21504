"""The only holder of a writable workspace, under every engine."""

from bitgn_agent.guard.effects import is_read_only
from bitgn_agent.guard.guard import Guard
from bitgn_agent.guard.refusal import Citation, Refused

__all__ = ["Citation", "Guard", "Refused", "is_read_only"]
