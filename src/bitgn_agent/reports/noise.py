"""Whether two sets of runs differ by more than runs differ among themselves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

# Student's t at 95%, two-sided, by degrees of freedom. Taking the row at or below errs towards "noise".
_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306, 10: 2.228, 15: 2.131, 30: 2.042}


@dataclass(frozen=True)
class Difference:
    """After minus before, and the half-width of its 95% interval; None unless each side has two runs."""

    change: float
    margin: float | None

    @property
    def beats_noise(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.margin is not None and abs(self.change) > self.margin + 1e-9


def compare(before: Sequence[float], after: Sequence[float]) -> Difference:
    """Welch's interval, which does not take the two sides to be equally steady."""
    change = fmean(after) - fmean(before)
    if min(len(before), len(after)) < 2:
        return Difference(change, None)
    parts = [(variance(side) / len(side), len(side) - 1) for side in (before, after)]
    total = sum(part for part, _ in parts)
    if total < 1e-18:
        return Difference(change, 0.0)
    freedom = total**2 / sum(part**2 / degrees for part, degrees in parts)
    return Difference(change, _T[max(row for row in _T if row <= freedom + 1e-9)] * math.sqrt(total))
