"""The supports of given itemsets, frequent or not."""

import math

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import BLOCK, Integers, places_of
from pgveil.mining.baskets import Baskets
from pgveil.mining.bits import bit_matrix, count_bits
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.projection import Suffixes

MATRIX_BITS = 1 << 28
MATRIX_SUFFIXES = 1 << 14


def count_supports(itemsets: Itemsets, baskets: Baskets) -> NDArray[np.int64]:
    counter = SupportCounter(baskets, np.unique(itemsets.items))
    supports = np.zeros(len(itemsets), np.int64)
    for numbers, table in itemsets.by_length():
        supports[numbers] = counter.supports(table)
    return supports


class SupportCounter:
    """Counts itemsets made of `items`, each among the transactions of its rarest item."""

    def __init__(self, baskets: Baskets, items: Integers) -> None:
        supports = baskets.item_supports()
        items = items[np.argsort(supports[items], kind="stable")]
        self._ranks = places_of(items, baskets.item_count)
        self._supports = supports[items]
        self._suffixes = Suffixes(baskets.only_items_sorted(items))

    def supports(self, table: Integers) -> NDArray[np.int64]:
        table = np.sort(self._ranks[table], axis=1)
        if table.shape[1] == 1:
            return self._supports[table[:, 0]]
        supports = np.zeros(len(table), np.int64)
        order = np.argsort(table[:, 0])
        rarest, starts = np.unique(table[order, 0], return_index=True)
        for item, numbers in zip(rarest, np.split(order, starts)[1:], strict=True):
            supports[numbers] = self._supports_with(item, table[numbers, 1:])
        return supports

    def _supports_with(self, item: int, table: Integers) -> NDArray[np.int64]:
        """The supports of itemsets of commoner items in the transactions that hold `item`."""
        others, places = np.unique(table, return_inverse=True)
        supports = np.zeros(len(table), np.int64)
        start, end = self._suffixes.starts[item : item + 2]
        step = min(MATRIX_SUFFIXES, math.ceil(MATRIX_BITS / len(others)))
        for first in range(start, end, step):
            suffixes = self._suffixes.between(first, min(end, first + step)).only_items(others)
            supports += _intersect(suffixes, places.reshape(table.shape))
        return supports


def _intersect(baskets: Baskets, table: Integers) -> NDArray[np.int64]:
    bits = bit_matrix(baskets, np.arange(len(baskets)))
    supports = np.empty(len(table), np.int64)
    step = math.ceil(BLOCK / bits.shape[1])
    for first in range(0, len(table), step):
        columns = table[first : first + step].T
        shared = bits.take(columns[0], axis=0)
        for column in columns[1:]:
            shared &= bits.take(column, axis=0)
        supports[first : first + step] = count_bits(shared)
    return supports
