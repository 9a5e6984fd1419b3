"""Bit matrices: a row for each item or itemset, a bit for each transaction that holds it."""

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers
from pgveil.mining.baskets import Baskets

Bits = NDArray[np.uint64]


def width(places: Integers) -> int:
    """How many 64-bit words a row needs to have a bit for each of these places."""
    return int(places.max(initial=0)) // 64 + 1


def bit_matrix(baskets: Baskets, places: Integers) -> Bits:
    """Basket b sets bit `places[b]` in the row of each of its items. No bit may be set twice."""
    words = width(places)
    bits = np.zeros(baskets.item_count * words, np.uint64)
    for first, block in baskets.blocks():
        place, sizes = places[first : first + len(block)], block.sizes
        cells = block.items * np.int64(words) + np.repeat(place >> 6, sizes)
        values = np.repeat(np.uint64(1) << (place & 63).astype(np.uint64), sizes)
        np.add.at(bits, cells, values)  # no bit is set twice, and adding is faster than OR
    return bits.reshape(-1, words)


def count_bits(bits: Bits) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = np.bitwise_count(bits).sum(axis=1, dtype=np.uint32)
    return counts.astype(np.int64)
