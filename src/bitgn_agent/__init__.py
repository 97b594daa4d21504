"""An agent for the BitGN ECOM benchmarks. The names in `__all__` are its public Python API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bitgn_agent.api import ModelSettings, Outcome, Reply, ask, ask_async, read_policy

__all__ = ["ModelSettings", "Outcome", "Reply", "ask", "ask_async", "read_policy"]


def __getattr__(name: str) -> object:
    """Load the API on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("bitgn_agent.api"), name)
