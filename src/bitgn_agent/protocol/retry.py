"""Trying again: backoff with jitter, and rate limits waited out in plain sight."""

import random
from asyncio import sleep
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from bitgn_agent.protocol.faults import DOUBTFUL, Fault

T = TypeVar("T")
Notify = Callable[[str], None]

FIRST_PAUSE = 0.02
DOUBTFUL_TRIES = 3
NOTICEABLE = 1.0


@dataclass(frozen=True)
class Patience:
    """How long one kind of call is worth trying, in tries and seconds."""

    tries: int
    longest_pause: float
    asked_waits: float
    """The most to spend, in all, on waits that the platform asks for. They use up no tries."""


async def persist(attempt: Callable[[], Awaitable[T]], patience: Patience, notify: Notify) -> T:
    """The first success of `attempt`, or else its last Fault."""
    failures, doubts, waited, resent = 0, 0, 0.0, False
    while True:
        try:
            return await attempt()
        except Fault as fault:
            fault.resent = resent
            resent |= fault.code != "resource_exhausted"
            doubts += fault.code in DOUBTFUL
            if fault.wait:
                pause = max(fault.wait, FIRST_PAUSE)
                waited += pause
            else:
                pause = min(FIRST_PAUSE * 2**failures, patience.longest_pause) * random.uniform(0.5, 1)
                failures += 1
            if fault.verdict or doubts == DOUBTFUL_TRIES or failures == patience.tries or waited > patience.asked_waits:
                raise
            await wait_out(fault, pause, notify)


async def wait_out(fault: Fault, seconds: float, notify: Notify) -> None:
    """Sleep, and say why if anybody could notice."""
    if seconds >= NOTICEABLE:
        why = "The platform's rate limit is reached" if fault.code == "resource_exhausted" else "A call failed"
        notify(f"{why} ({fault.message}); waiting {seconds:.0f} s.")
    await sleep(seconds)
