"""One function per job, each `(request, shop) -> Decision`. A workflow reads and never writes."""

from bitgn_agent.workflows.registry import decide

__all__ = ["decide"]
