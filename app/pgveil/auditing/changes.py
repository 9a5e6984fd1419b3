"""The rows in which a release differs from its source."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Integers, blocks, find
from pgveil.mining.baskets import Baskets
from pgveil.mining.counting import count_supports
from pgveil.mining.itemsets import Itemsets
from pgveil.mining.roll_up import RollUp


@dataclass(frozen=True)
class Changes:
    before: Baskets  # only the transactions that changed
    after: Baskets
    deleted: Integers  # the item of each row that only the source has
    invented: Integers  # and of each that only the release has
    deleted_from: Integers  # for each deleted row, its basket in `before`

    @classmethod
    def between(cls, source: Baskets, release: Baskets) -> Changes:
        deleted, invented = _missing(source, release), _missing(release, source)
        changed = np.union1d(deleted // source.item_count, invented // source.item_count)
        return cls(
            source.select(changed),
            release.select(changed),
            deleted % source.item_count,
            invented % source.item_count,
            changed.searchsorted(deleted // source.item_count),
        )

    def rolled_up(self, roll_up: RollUp) -> Changes:
        return Changes.between(roll_up(self.before), roll_up(self.after))

    def deletions_within(self, patterns: Itemsets) -> int:
        """The deleted rows that lie in an occurrence of one of the patterns."""
        count = self.before.item_count
        held = np.sort(self.before.row_keys())
        order = np.argsort(self.deleted)
        starts = self.deleted[order].searchsorted(np.arange(count + 1))
        within = np.zeros(len(order), np.bool_)
        for pattern in patterns:
            rows = np.concatenate([order[starts[item] : starts[item + 1]] for item in pattern])
            rows = rows[~within[rows]]
            for item in pattern:
                rows = rows[find(held, self.deleted_from[rows] * count + item) >= 0]
            within[rows] = True
        return int(np.count_nonzero(within))

    def support_changes(self, itemsets: Itemsets) -> NDArray[np.int64]:
        """Each itemset's support in the release minus its support in the source."""
        touched = np.zeros(self.before.item_count, np.bool_)
        touched[self.deleted] = touched[self.invented] = True
        affected = itemsets.count_of(touched) > 0
        moved = itemsets.select(affected)
        support_changes = np.zeros(len(itemsets), np.int64)
        support_changes[affected] = count_supports(moved, self.after) - count_supports(
            moved, self.before
        )
        return support_changes


def _missing(baskets: Baskets, other: Baskets) -> Integers:
    """The `row_keys` of the rows that `other` lacks."""
    missing: list[Integers] = [np.empty(0, np.int64)]
    for first, last in blocks(baskets.starts):
        ours, theirs = (np.sort(side.between(first, last).row_keys()) for side in (baskets, other))
        missing.append(ours[find(theirs, ours) < 0] + first * baskets.item_count)
    return np.concatenate(missing)
