"""Start-up work that would otherwise fall inside the first trials, whose clocks are what the board ranks."""

import gc
import sys
from functools import cache

from bitgn_agent.core.base import Value
from bitgn_agent.policy import claims, lexicon
from bitgn_agent.policy.markdown import passages
from bitgn_agent.reading.warmup import compile_patterns
from bitgn_agent.shop.resolver.knowledge import knowledge


@cache
def warm_up() -> None:
    """Compile patterns, load data and build validators; then hide it all from the garbage collector's sweeps."""
    compile_patterns()
    knowledge()
    lexicon.compile_all()
    claims.load_claims()
    passages("# Title\n\nText.\n\n- item")
    pending = [Value]
    while pending:
        model = pending.pop()
        model.model_rebuild(raise_errors=False)
        pending += model.__subclasses__()
    gc.freeze()
    gc.set_threshold(20_000)
    # A planner in a thread holds the interpreter for this long each time that the event loop wants it.
    sys.setswitchinterval(0.0005)
