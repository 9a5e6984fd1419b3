"""The cooling schedule of `preserve`'s search.

Widths, temperatures and deletion costs are relative to the problem's scale, which is the mean
number of holders that a pattern must lose. A `Range` has the values at the start and end of a
phase.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Range = tuple[float, float]


def interpolate(ends: Range, progress: float) -> float:
    first, last = ends
    return float(first * (last / first) ** progress)


@dataclass(frozen=True)
class Phase:
    share: float  # of the work
    width: Range | None = (1.0, 0.005)  # of the smoothed step from kept to lost, in holders
    ramp: Range = (0.3, 0.03)  # the part of an itemset's cost that builds up before it is lost
    temperature: Range = (1.0, 0.05)
    deletion_cost: float = 0.1
    bulk: bool = False  # use bulk moves; the temperature is then relative to the itemsets lost

    def costs(
        self, overshoots: NDArray[np.float64], progress: float, scale: float
    ) -> NDArray[np.float64]:
        """An itemset's cost, by how many more holders it has lost than it could spare.

        Most moves leave the number of lost itemsets unchanged, so that number cannot guide a
        search. This is a smoothed step from 0 (kept) to 1 (lost).
        """
        if self.width is None:
            return np.where(overshoots > 0, 1.0, 0.0)
        ramp = interpolate(self.ramp, progress)
        rest = 1 - ramp
        width = max(interpolate(self.width, progress) * scale, 0.5)
        distances = np.abs(overshoots)
        lost = ramp + rest * distances / (distances + width)
        kept = ramp**2 * width / (ramp * width + rest * distances)
        return np.where(overshoots > 0, lost, kept)


Schedule = tuple[Phase, ...]

_BULK = (
    Phase(0.13, width=(0.1, 0.1), temperature=(0.02, 0.002), bulk=True),
    Phase(0.04, width=(0.1, 0.005)),
)
_TRIM = (Phase(0.08, width=None, temperature=(0.15, 0.03), deletion_cost=0.6),)

# No one width suits all data, so the schedules differ, and go from wide to narrow.
ROUNDS: tuple[tuple[Schedule, Schedule], ...] = (
    (_BULK, (Phase(0.17, width=(4.0, 0.005)),)),
    (_BULK, (Phase(0.17, ramp=(0.7, 0.03)),)),
    (_BULK, (Phase(0.17, width=(2.0, 0.005), ramp=(0.7, 0.03), temperature=(30.0, 0.05)),)),
    ((Phase(0.23),), (Phase(0.23, width=(0.3, 0.005), ramp=(0.7, 0.03)),)),
    (
        (Phase(0.18, width=(0.1, 0.005)),),
        (Phase(0.18, width=(0.03, 0.005), temperature=(10.0, 0.05)),),
    ),
    (_TRIM, _TRIM),
)
"""In each round two chains start from the best victims so far, each with its own schedule."""
