"""The schedule of `preserve`'s search.

Widths, heat and thrift are relative to the problem's scale, which is the mean number of holders
that a pattern must lose. A pair gives the values at the start and at the end of a phase.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Range = tuple[float, float]


def between(ends: Range, progress: float) -> float:
    first, last = ends
    return float(first * (last / first) ** progress)


@dataclass(frozen=True)
class Phase:
    share: float  # of the work
    width: Range | None = (1.0, 0.005)  # over which the step from kept to lost is softened
    warning: Range = (0.3, 0.03)  # the part of an itemset's cost that is due before it is lost
    heat: Range = (1.0, 0.05)
    thrift: float = 0.1  # the cost of a deletion
    wholesale: bool = False  # moves take all of an item's victims; heat is relative to the loss

    def costs(
        self, overshoots: NDArray[np.float64], progress: float, scale: float
    ) -> NDArray[np.float64]:
        """What an itemset costs that has lost so many more holders than it could spare.

        A count of lost itemsets is flat almost everywhere, so this is a softened step from 0 to 1.
        """
        if self.width is None:
            return np.where(overshoots > 0, 1.0, 0.0)
        warning = between(self.warning, progress)
        rest = 1 - warning
        width = max(between(self.width, progress) * scale, 0.5)
        distances = np.abs(overshoots)
        lost = warning + rest * distances / (distances + width)
        kept = warning**2 * width / (warning * width + rest * distances)
        return np.where(overshoots > 0, lost, kept)


Recipe = tuple[Phase, ...]

_REGROUP = (
    Phase(0.13, width=(0.1, 0.1), heat=(0.02, 0.002), wholesale=True),
    Phase(0.04, width=(0.1, 0.005)),
)
_TIDY = (Phase(0.08, width=None, heat=(0.15, 0.03), thrift=0.6),)

# No one width suits all data, so the recipes differ, and go from wide to narrow.
ROUNDS: tuple[tuple[Recipe, Recipe], ...] = (
    (_REGROUP, (Phase(0.17, width=(4.0, 0.005)),)),
    (_REGROUP, (Phase(0.17, warning=(0.7, 0.03)),)),
    (_REGROUP, (Phase(0.17, width=(2.0, 0.005), warning=(0.7, 0.03), heat=(30.0, 0.05)),)),
    ((Phase(0.23),), (Phase(0.23, width=(0.3, 0.005), warning=(0.7, 0.03)),)),
    ((Phase(0.18, width=(0.1, 0.005)),), (Phase(0.18, width=(0.03, 0.005), heat=(10.0, 0.05)),)),
    (_TIDY, _TIDY),
)
"""In each round two chains start from the best plan so far, and each follows its recipe."""
