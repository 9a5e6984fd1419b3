"""What an itemset can be expected to cost once more transactions have arrived.

If `min_support` is a share, it rises with the data, and each support drifts up or down against it.
An itemset that is kept with nothing to spare is then lost about half of the time, and one that is
just too rare today may be frequent tomorrow. A victim stays deleted, so no later run can repair
either loss.
"""

import numpy as np

from pgveil.hiding.strategies.preserve.damage import Costs

TODAY = 0.3  # the weight of the release that this run publishes; later ones have the rest


def expected(costs: Costs, drift: int) -> Costs:
    """Average each level's cost with those up to `drift` levels away, the nearest counting most."""
    if not drift:
        return costs
    window = drift + 1
    later = _moving_sums(_moving_sums(np.pad(costs, drift, "edge"), window), window) / window**2
    return TODAY * costs + (1 - TODAY) * later


def _moving_sums(values: Costs, window: int) -> Costs:
    """Unlike a convolution, this takes no longer for a wide window."""
    sums: Costs = np.concatenate([[0.0], np.cumsum(values)])
    return sums[window:] - sums[:-window]
