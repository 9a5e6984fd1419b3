"""Telling a sign from sampling noise."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from pgveil.mining.cuts import Floats

FALSE_ALARMS = 0.005  # the share of audits in which noise alone may set off one search
LEAST_DEVIATIONS = 3.3  # however few the tries


def noise_limit(tries: int) -> float:
    """The standard deviations that noise rarely exceeds in so many tries (Bonferroni's bound)."""
    return max(LEAST_DEVIATIONS, -NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(tries, 1)))


def deviations(observed: ArrayLike, expected: ArrayLike, variance: ArrayLike) -> Floats:
    found: Floats = np.subtract(observed, expected) / np.sqrt(np.maximum(variance, 1e-9))
    return found


def surprise(observed: ArrayLike, expected: ArrayLike, variance: ArrayLike) -> Floats:
    """The size of the deviation, or the root of the Poisson deviance if that is less.

    Small counts are skewed: 5 where 1 is expected is 4 deviations, and yet no great surprise.
    """
    seen, mean = np.asarray(observed, np.float64), np.maximum(expected, 1e-9)
    deviance = 2 * (seen * np.log(np.maximum(seen, 1e-9) / mean) - seen + mean)
    root = np.sqrt(np.maximum(deviance, 0) * mean / np.maximum(variance, 1e-9))
    found: Floats = np.minimum(root, np.abs(deviations(observed, expected, variance)))
    return found
