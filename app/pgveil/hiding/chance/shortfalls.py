"""The parts of what "chance" promises that the victims have not achieved."""

from collections.abc import Iterator

import numpy as np

from pgveil.hiding.chance.blend import Blender
from pgveil.hiding.planner.result import Shortfall
from pgveil.mining.cuts import MIN_EXPECTED

NOISE = 3.0  # standard deviations
LOWEST = 0.005  # the share of all pairs, by partial correlation, that a reader will look through


def shortfalls(blender: Blender, pattern: int) -> Iterator[Shortfall]:
    split, rows, needs_hiding = blender.splits[pattern], blender.rows, blender.needs_hiding(pattern)
    cuts, companions = blender.cuts, blender.companions
    kept, is_new = rows.kept(split.item), rows.is_new[rows.holders[split.item]]
    for dimension, contrast in zip(cuts.dimensions, cuts.unlimited(split), strict=True):
        expected = contrast.expected(kept)
        apart = (expected >= MIN_EXPECTED) & (np.abs(contrast.deviations(kept)) > NOISE)
        if apart.any():
            already_out = bool((apart[contrast.cuts] & ~is_new).any())
            yield Shortfall(pattern, dimension.name, already_out, needs_hiding)
    if blender.members.is_related(split):
        yield Shortfall(pattern, "single products", not is_new.all(), is_cut=False)
    for contrast in companions.partial_correlations(split) if needs_hiding else ():
        if contrast.deviations(kept)[0] < min(-NOISE, companions.quantile(LOWEST)):
            yield Shortfall(pattern, "its companions", not is_new.all(), is_cut=False)
            return
