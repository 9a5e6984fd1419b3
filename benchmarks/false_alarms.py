"""How often the audit calls a pattern exposed although no row was deleted.

Each pattern is drawn at random, and judged as the only one of a job whose release is its source.
Only those that meet below = "chance" as they stand count, since any other would be "failed".
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from pgveil.auditing.details import Details
from pgveil.auditing.searches import Searches
from pgveil.auditing.sides import Holders
from pgveil.mining.baskets import Baskets

NIGHTS = 30  # after a first run with half of the transactions
COMMONEST = 500  # patterns are made of so many items, so that most have cuts that expect enough


def nights_of(count: int) -> np.ndarray:
    return (np.arange(count) * 2 * NIGHTS // count - NIGHTS + 1).clip(0).astype(np.int32)


def read(path: Path) -> tuple[Baskets, Details]:
    lines = [set(map(int, line.split())) for line in path.read_text().splitlines()]
    baskets = Baskets.of(lines, max(map(max, filter(None, lines))) + 1)
    return baskets, Details(nights=nights_of(len(baskets)))


def shop(seed: int, count: int = 60_000, items: int = 200) -> tuple[Baskets, Details]:
    """Unrelated items, whose sales differ by store, by month and by customer."""
    random = np.random.default_rng(seed)
    customers, days = random.integers(6_000, size=count), np.arange(count) * 360 // count
    rates = 0.3 / np.arange(2, items + 2) ** 0.6 * np.ones((count, 1))
    for groups, spread in ((customers % 12, 0.4), (days // 30, 0.3), (customers, 0.5)):
        rates *= random.lognormal(0, spread, (groups.max() + 1, items))[groups]
    baskets = Baskets.of([np.flatnonzero(row) for row in random.random(rates.shape) < rates], items)
    columns = {
        "store": [str(customer % 12) for customer in customers],
        "customer": [str(customer) for customer in customers],
        "placed": [str(date(2026, 1, 1) + timedelta(int(day))) for day in days],
    }
    return baskets, Details(columns, nights_of(count))


def untouched(
    baskets: Baskets, holders: Holders, items: np.ndarray, length: int
) -> Iterator[tuple[int, ...]]:
    random, seen = np.random.default_rng(length), set()
    while True:
        pattern = tuple(sorted(random.choice(items, length, replace=False).tolist()))
        splits = holders.splits(pattern)
        by_chance = max(len(split.rest.holders) * len(split.one.holders) for split in splits)
        if pattern not in seen and len(splits[0].both) * baskets.transactions <= by_chance:
            seen.add(pattern)
            yield pattern


def measure(name: str, baskets: Baskets, details: Details, draws: int) -> None:
    names = list(map(str, range(baskets.item_count)))
    items = baskets.rarest_first(20)[0][-COMMONEST:]
    holders, intact = Holders(baskets, items, names), np.ones(len(names), np.bool_)
    searches = Searches(baskets, names, details, items=items, patterns=1, intact=intact)
    for length in (2, 3):
        patterns = untouched(baskets, holders, items, length)
        signs = [
            searches.search(next(patterns), is_chance=True, is_ranked=True).signs
            for _ in range(draws)
        ]
        exposed = sum(map(bool, signs))
        by_search = Counter(sign.search for found in signs for sign in found)
        listed = ", ".join(f"{search} {count}" for search, count in by_search.most_common())
        print(f"| {name} | {length} | {exposed} of {draws:,} | {exposed / draws:.1%} | {listed} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="baskets of numbers, one on each line")
    parser.add_argument("--draws", type=int, default=2_000, help="patterns of each length")
    parser.add_argument("--shops", type=int, default=2, help="how many to generate")
    arguments = parser.parse_args()
    for path in arguments.files:
        measure(path.stem, *read(path), arguments.draws)
    for seed in range(arguments.shops):
        measure(f"Shop {seed + 1}", *shop(seed), arguments.draws)
