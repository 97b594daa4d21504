"""Start-up work that would otherwise fall inside the first trials, whose clocks are what the board ranks."""

import gc
from functools import cache

from bitgn_agent.core.base import Value
from bitgn_agent.reading.warmup import compile_patterns
from bitgn_agent.shop.resolver.knowledge import knowledge


@cache
def warm_up() -> None:
    """Compile patterns, load data and build validators; then hide it all from the garbage collector's sweeps."""
    compile_patterns()
    knowledge()
    pending = [Value]
    while pending:
        model = pending.pop()
        model.model_rebuild(raise_errors=False)
        pending += model.__subclasses__()
    gc.freeze()
