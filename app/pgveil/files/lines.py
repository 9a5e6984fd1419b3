"""What every reader yields, whatever the file's layout."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Batch:
    """Groups of lines. A group is a basket, or adjacent order lines with the same key.

    No group is empty. Several groups may share a key, and an item may repeat within a group.
    """

    keys: list[list[str]]  # for each key column, a value a group; none where ids are positions
    sizes: NDArray[np.int32]  # lines in each group
    items: NDArray[np.int32]  # for each line, an index into `Lines.items`
    columns: list[list[str | None]]  # for each released column, a value a line


@dataclass
class Lines:
    """A file being read. `items`, `skipped` and `progress` advance with `batches`."""

    key_names: tuple[str, ...]  # empty where ids are positions: each group is then a transaction
    item_name: str
    column_names: tuple[str, ...]
    batches: Iterator[Batch]
    items: list[str] = field(default_factory=list)  # each distinct item once
    skipped: int = 0  # rows with no key or no item; blank rows do not count
    progress: float = 0.0  # the share of the file read so far
