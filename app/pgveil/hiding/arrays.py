"""Small array operations that NumPy lacks."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.situation import Numbers
from pgveil.mining.arrays import Mask

Positions = NDArray[np.int64]


def joined(arrays: Iterable[Numbers]) -> Numbers:
    return np.concatenate([np.empty(0, np.int32), *arrays], dtype=np.int32)


def among(values: Numbers, rising: Numbers) -> Mask:
    """`np.isin` at a cost that hardly depends on the length of `rising`."""
    if not len(rising):
        return np.zeros(len(values), np.bool_)
    found: Mask = rising.take(rising.searchsorted(values), mode="clip") == values
    return found


def inverted(itemsets: Iterable[Iterable[int]], item_count: int) -> list[list[int]]:
    """For each item, the positions of the itemsets that hold it."""
    positions: list[list[int]] = [[] for _ in range(item_count)]
    for position, itemset in enumerate(itemsets):
        for item in itemset:
            positions[item].append(position)
    return positions
