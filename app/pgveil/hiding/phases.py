"""The schedule of `preserve`'s search.

Widths, heat and thrift are relative to the problem's scale, which is the mean number of holders
that a pattern must lose. A pair gives the values at the start and at the end of a phase.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Range = tuple[float, float]


def between(ends: Range, progress: float) -> float:
    """Geometric, unless one end is 0."""
    first, last = ends
    if first and last:
        return float(first * (last / first) ** progress)
    return first + (last - first) * progress


@dataclass(frozen=True)
class Phase:
    share: float  # of the work
    width: Range = (1.0, 0.02)  # how far from the brink an itemset still guides the search
    warning: Range = (0.2, 0.1)  # the part of an itemset's cost that is due before it is lost
    step: Range = (0.0, 0.2)  # the part that is due as it is lost
    heat: Range = (7.0, 0.3)
    thrift: Range = (0.6, 0.6)  # the cost of a deletion
    moves: Range = (1, 1)  # the most victims that one move puts back
    wholesale: bool = False  # moves take all of an item's victims; heat is relative to the loss

    def costs(
        self, overshoots: NDArray[np.float64], progress: float, scale: float
    ) -> NDArray[np.float64]:
        """What an itemset costs that has lost so many more holders than it could spare.

        A count of lost itemsets is flat almost everywhere, so this is a softened step from 0 to 1.
        """
        warning, step = between(self.warning, progress), between(self.step, progress)
        rest = 1 - warning - step
        width = max(between(self.width, progress) * scale, 1.0)
        distances = np.abs(overshoots)
        lost = warning + step + rest * distances / (distances + width)
        kept = warning**2 * width / (warning * width + rest * distances + 1e-12)
        return np.where(overshoots > 0, lost, kept)


Recipe = tuple[Phase, ...]

_WHOLESALE = Phase(0.14, width=(0.1, 0.1), heat=(0.02, 0.002), wholesale=True)
_SETTLE = Phase(0.06, moves=(1000, 1))
_TIDY = Phase(0.1, width=(0, 0), warning=(0, 0), step=(1, 1), heat=(0.15, 0.03))

ROUNDS: tuple[tuple[Recipe, Recipe], ...] = (
    ((_WHOLESALE, _SETTLE), (Phase(0.2, width=(2.0, 0.02), warning=(0.5, 0.1)),)),
    ((_WHOLESALE, _SETTLE), (Phase(0.2, moves=(1000, 1)),)),
    ((Phase(0.5),), (Phase(0.5, width=(0.2, 0.02)),)),
    ((_TIDY,), (_TIDY,)),
)
"""In each round two chains start from the best plan so far, and each follows its recipe."""
