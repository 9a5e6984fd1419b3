"""The parts of what "chance" promises that the victims have not achieved."""

from collections.abc import Iterator

import numpy as np

from pgveil.hiding.chance.limits import Limits, Split
from pgveil.hiding.chance.rows import Rows
from pgveil.hiding.planner.result import Shortfall
from pgveil.mining.cuts import MIN_EXPECTED

NOISE = 3.0  # standard deviations
LOWEST = 0.005  # the share of all pairs, by partial correlation, that a reader will look through


def shortfalls(pattern: int, split: Split, limits: Limits, rows: Rows) -> Iterator[Shortfall]:
    kept, is_new = rows.kept(split.item), rows.is_new[rows.holders[split.item]]
    for dimension, contrast in zip(limits.dimensions, limits.cuts(split), strict=True):
        expected = contrast.expected(kept)
        apart = (expected >= MIN_EXPECTED) & (np.abs(contrast.deviations(kept)) > NOISE)
        if apart.any():
            yield Shortfall(pattern, dimension.name, bool((apart[contrast.cuts] & ~is_new).any()))
    for contrast in limits.partial_correlations(split):
        if contrast.deviations(kept)[0] < min(-NOISE, limits.quantile(LOWEST)):
            yield Shortfall(pattern, None, not is_new.all())
            return
