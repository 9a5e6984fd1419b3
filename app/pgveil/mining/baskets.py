"""Transactions as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Baskets:
    """Basket b holds the distinct items `items[starts[b]:starts[b + 1]]`, in any order.

    Items are numbers below `item_count`. A basket may be empty, and an item may be in none.
    """

    starts: NDArray[np.int64]
    items: NDArray[np.int32]
    item_count: int

    def __len__(self) -> int:
        return len(self.starts) - 1
