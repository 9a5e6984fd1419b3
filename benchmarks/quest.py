"""Synthetic baskets in the style of IBM Quest (Agrawal and Srikant, 1994).

python benchmarks/quest.py baskets.dat --transactions 1000000
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import offsets, ranges
from pgveil.mining.baskets import Baskets
from pgveil.mining.miner import frequent_itemsets

BLOCK_ROWS = 500_000
SAMPLE = 100_000  # baskets that patterns are drawn from


@dataclass(frozen=True)
class Habits:
    """The itemsets that shoppers tend to buy, which Quest calls potentially large."""

    itemsets: Baskets
    weights: NDArray[np.float64]
    corruption: NDArray[np.float64]  # the chance that one more item of an itemset is left out


def write_baskets(
    path: Path,
    transactions: int,
    *,
    items: int = 1000,
    size: float = 10,
    itemset_size: float = 4,
    itemsets: int = 2000,
    seed: int = 0,
) -> int:
    """Write a basket file and return its number of rows.

    With the same other arguments, a longer file starts with the shorter one.
    """
    random = np.random.default_rng(seed)
    blocks = _blocks(random, _habits(random, items, itemset_size, itemsets), size)
    names = np.char.add(np.arange(items).astype(f"S{len(str(items))}"), b" ")
    rows = 0
    with path.open("wb") as file:
        while transactions > 0:
            block = next(blocks)
            block = block.between(0, min(transactions, len(block)))
            file.write(_text(block, names))
            transactions -= len(block)
            rows += len(block.items)
    return rows


def draw_patterns(
    path: Path, count: int, *, min_support: float = 0.001, seed: int = 0
) -> list[list[str]]:
    """Distinct patterns of 2 to 5 items, each in at least that share of the first baskets."""
    numbers: dict[str, int] = {}
    with path.open(encoding="utf-8") as file:
        sample = [
            {numbers.setdefault(item, len(numbers)) for item in line.split()}
            for line in islice(filter(str.strip, file), SAMPLE)
        ]
    threshold = max(1, round(min_support * len(sample)))
    frequent = frequent_itemsets(Baskets.of(sample, len(numbers)), threshold, longest=5)
    candidates = sorted(itemset for itemset in frequent if len(itemset) > 1)
    if len(candidates) < count:
        raise ValueError(f"Only {len(candidates)} patterns are frequent. Lower min_support.")
    names = list(numbers)
    drawn = np.random.default_rng(seed).choice(len(candidates), count, replace=False)
    return [[names[item] for item in candidates[number]] for number in drawn]


def _habits(random: np.random.Generator, items: int, size: float, count: int) -> Habits:
    """Each itemset takes a part of its items from the one before."""
    itemsets: list[list[int]] = [[]]
    for length in np.minimum(1 + random.poisson(size - 1, count), items):
        shared = round(length * min(1, random.exponential(0.5)))
        chosen = dict.fromkeys(random.permutation(itemsets[-1])[:shared].tolist())
        while len(chosen) < length:
            chosen[int(random.integers(items))] = None
        itemsets.append(list(chosen))
    weights = random.exponential(size=count)
    corruption = random.normal(0.5, 0.1, count).clip(0, 0.95)
    return Habits(Baskets.of(itemsets[1:], items), weights / weights.sum(), corruption)


def _blocks(random: np.random.Generator, habits: Habits, size: float) -> Iterator[Baskets]:
    """Endless blocks of baskets, each filled with purchases up to a size drawn for it."""
    item_count = habits.itemsets.item_count
    while True:
        purchases = _purchases(random, habits)
        ends = np.cumsum(1 + random.poisson(size - 1, len(purchases.items)))
        # A purchase that straddles two baskets goes to the one that holds its middle.
        owners = np.searchsorted(ends, purchases.starts[:-1] + purchases.sizes / 2)
        keys = np.sort(np.repeat(owners, purchases.sizes) * item_count + purchases.items)
        baskets, items = np.divmod(keys[np.diff(keys, prepend=-1) > 0], item_count)
        sizes = np.bincount(baskets)
        yield Baskets(offsets(sizes[sizes > 0]), items.astype(np.int32), item_count)


def _purchases(random: np.random.Generator, habits: Habits) -> Baskets:
    """Itemsets drawn by weight, each with some of its items left out."""
    count = int(BLOCK_ROWS / habits.itemsets.sizes.mean())
    drawn = random.choice(len(habits.weights), count, p=habits.weights)
    whole = habits.itemsets.select(drawn)
    kept = np.maximum(0, whole.sizes - (random.geometric(1 - habits.corruption[drawn]) - 1))
    shuffled = whole.items[
        np.argsort(np.repeat(np.arange(len(whole)), whole.sizes) + random.random(len(whole.items)))
    ]
    return Baskets(offsets(kept), shuffled[ranges(whole.starts[:-1], kept)], whole.item_count)


def _text(baskets: Baskets, names: NDArray[np.bytes_]) -> bytes:
    """One line a basket. Each name ends with a space, and is padded with zero bytes."""
    cells = names[baskets.items].view(np.uint8).reshape(len(baskets.items), -1)
    lasts = cells[baskets.starts[1:] - 1]
    cells[baskets.starts[1:] - 1] = np.where(lasts == ord(" "), ord("\n"), lasts)
    return bytes(cells[cells > 0])


def main() -> None:
    parser = argparse.ArgumentParser(description="Write baskets in the style of IBM Quest.")
    parser.add_argument("path", type=Path)
    parser.add_argument("--transactions", type=int, default=100_000, help="Quest's D")
    parser.add_argument("--items", type=int, default=1000, help="Quest's N")
    parser.add_argument("--size", type=float, default=10, help="Quest's T")
    parser.add_argument("--itemset-size", type=float, default=4, help="Quest's I")
    parser.add_argument("--itemsets", type=int, default=2000, help="Quest's L")
    parser.add_argument("--seed", type=int, default=0)
    print(f"{write_baskets(**vars(parser.parse_args())):,} rows")


if __name__ == "__main__":
    main()
