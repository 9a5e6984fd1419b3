"""Array helpers for mining, hiding and auditing."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]
Numbers = NDArray[np.int32]  # of items, patterns or transactions
Positions = NDArray[np.int64]  # in another array
Mask = NDArray[np.bool_]

BLOCK = 1 << 17  # entries handled at once: enough to outweigh a call, few enough to stay cached


def offsets(sizes: Integers | Mask) -> NDArray[np.int64]:
    """Where runs of these sizes start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(firsts: Integers, sizes: Integers) -> NDArray[np.int64]:
    """The ranges from each of `firsts`, of the given sizes, end to end."""
    if not sizes.all():
        filled = np.flatnonzero(sizes > 0)
        firsts, sizes = firsts.take(filled), sizes.take(filled)
    starts = offsets(sizes)
    shifts = firsts - starts[:-1]
    steps = np.ones(starts[-1], np.int64)  # summing steps is three times as fast as np.repeat
    steps[:1] = shifts[:1]
    steps[starts[1:-1]] = shifts[1:] - shifts[:-1] + 1
    return np.cumsum(steps, out=steps)


def blocks(starts: Integers, size: int = BLOCK) -> Iterator[tuple[int, int]]:
    """Split runs, given by their `offsets`, into blocks of about `size` entries."""
    bounds = np.searchsorted(starts, np.arange(size, starts[-1], size)).tolist()
    return pairwise(sorted({0, *bounds, len(starts) - 1}))


def pairs(
    firsts: Integers, sizes: Integers, size: int = BLOCK
) -> Iterator[tuple[Integers, Integers]]:
    """Pair each n with the `sizes[n]` numbers from `firsts[n]` on, a block at a time."""
    for first, last in blocks(offsets(sizes), size):
        counts = sizes[first:last]
        yield np.repeat(np.arange(first, last), counts), ranges(firsts[first:last], counts)


def places_of(numbers: Integers, count: int) -> NDArray[np.int32]:
    """For each number below `count`, its place in `numbers`, or -1."""
    places = np.full(count, -1, np.int32)
    places[numbers] = np.arange(len(numbers))
    return places


def top_positions(scores: NDArray[Any], count: int | None) -> Integers:
    """The positions of the `count` highest scores, and of any that tie with them."""
    if count is None or count >= len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count])


def find(keys: Integers, wanted: Integers) -> NDArray[np.int64]:
    """The position of each wanted key among rising `keys`, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1, np.int64)
    places = np.searchsorted(keys, wanted)
    return np.where(keys.take(places, mode="clip") == wanted, places, -1)


def in_all(arrays: Iterable[Numbers]) -> Numbers:
    """The numbers that are in every one of some rising arrays."""
    numbers, *others = sorted(arrays, key=len)
    for other in others:
        numbers = numbers[find(other, numbers) >= 0]
    return numbers


def joined(arrays: Iterable[Numbers]) -> Numbers:
    return np.concatenate([np.empty(0, np.int32), *arrays], dtype=np.int32)


def inverted(itemsets: Iterable[Iterable[int]], item_count: int) -> list[list[int]]:
    """For each item, the positions of the itemsets that hold it."""
    positions: list[list[int]] = [[] for _ in range(item_count)]
    for position, itemset in enumerate(itemsets):
        for item in itemset:
            positions[item].append(position)
    return positions
