"""What the platform's recent replies say about how long to wait for the next."""

from collections import deque

_WINDOW = 128
_ENOUGH = 8
_UNKNOWN = 0.5
_SOONEST = 0.06


class Latency:
    """A sliding window of round trips, in seconds. Fixed delays would collapse under load."""

    def __init__(self) -> None:
        self._samples: deque[float] = deque(maxlen=_WINDOW)
        self._count = 0
        self.overdue = _UNKNOWN
        """A call that has taken this long has probably stalled."""

    def observe(self, seconds: float) -> None:
        """Take in one round trip."""
        self._samples.append(seconds)
        self._count += 1
        if self._count % _ENOUGH == 0:
            ranked = sorted(self._samples)
            self.overdue = max(_SOONEST, 3 * ranked[len(ranked) // 2], 1.5 * ranked[len(ranked) * 9 // 10])
