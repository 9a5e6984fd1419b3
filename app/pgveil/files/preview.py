"""What a reading makes of a file, for a person to judge it by."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from pgveil.files.lines import Lines
from pgveil.job.source import Source

_SHOWN = 5


@dataclass(frozen=True)
class Basket:
    key: list[str]
    items: list[str]


@dataclass(frozen=True)
class Support:
    item: str
    support: int


@dataclass(frozen=True)
class Preview:
    """Counted as a load counts: an item has one row in a transaction, whatever its lines."""

    transactions: int
    items: int
    rows: int
    skipped_rows: int
    first: list[Basket]
    commonest: list[Support]
    has_patterns: bool  # items that recur are bought together, unlike in a list of products

    @property
    def counts(self) -> str:
        return f"{self.transactions:,} transactions, {self.items:,} items, {self.rows:,} rows"


@dataclass(frozen=True)
class Reading:
    source: Source
    preview: Preview
    unused: tuple[str, ...]  # the columns that are neither key nor item
    doubt: str | None = None  # a person must accept this reading, even if there is no other
    notes: tuple[str, ...] = ()


def preview(lines: Lines) -> Preview:
    numbers: dict[tuple[str, ...], int] = {}
    positions, pairs = count(), []
    for batch in lines.batches:
        if batch.keys:
            groups = [numbers.setdefault(k, len(numbers)) for k in zip(*batch.keys, strict=True)]
        else:
            groups = [next(positions) for _ in batch.sizes]
        pairs.append(np.repeat(np.array(groups, np.int64) << 32, batch.sizes) | batch.items)
    transactions, items = np.divmod(np.unique(np.concatenate(pairs)), 1 << 32)
    total, supports = int(transactions[-1]) + 1, np.bincount(items)
    keys = list(numbers) or [(str(number + 1),) for number in range(min(total, _SHOWN))]
    first = [
        Basket(list(key), [lines.items[item] for item in items[transactions == number]])
        for number, key in enumerate(keys[:_SHOWN])
    ]
    common = np.argsort(-supports, kind="stable")[:_SHOWN]
    commonest = [Support(lines.items[item], int(supports[item])) for item in common]
    has_patterns = bool(np.bincount(transactions[supports[items] > 1]).max(initial=0) > 1)
    counts = total, int(np.count_nonzero(supports)), len(items), lines.skipped
    return Preview(*counts, first, commonest, has_patterns)
