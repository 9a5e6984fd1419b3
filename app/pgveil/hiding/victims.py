"""The rows that are chosen for deletion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pgveil.mining.arrays import Numbers, joined


@dataclass(frozen=True)
class Victims:
    """Rows to delete, as parallel arrays."""

    transactions: Numbers
    items: Numbers
    lower_bound: float | None = None  # if set, no solution of the problem weighs less

    @classmethod
    def of(cls, parts: Sequence[Victims] = ()) -> Victims:
        """The victims of all the parts together."""
        return cls(joined(p.transactions for p in parts), joined(p.items for p in parts))

    @classmethod
    def of_item(cls, item: int, transactions: Numbers) -> Victims:
        return cls(transactions, np.full_like(transactions, item))

    @classmethod
    def of_items(cls, transactions: Sequence[Numbers]) -> Victims:
        """From the transactions of item 0, those of item 1, and so on."""
        items = np.arange(len(transactions), dtype=np.int32).repeat(list(map(len, transactions)))
        return cls(joined(transactions), items)

    def __len__(self) -> int:
        return len(self.items)

    def by_item(self) -> dict[int, Numbers]:
        """For each item that has victims, their transactions in rising order."""
        order = np.lexsort((self.transactions, self.items))
        items, starts = np.unique(self.items[order], return_index=True)
        parts = np.split(self.transactions[order], starts)[1:]
        return dict(zip(items.tolist(), parts, strict=True))
