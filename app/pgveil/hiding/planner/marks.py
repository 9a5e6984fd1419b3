"""The restrictive rows of the sensitive transactions, and what has become of each."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.planner.inputs import PlannerInputs, RowState
from pgveil.hiding.problem import Victims
from pgveil.mining.arrays import Numbers, in_all, inverted, joined
from pgveil.policy import Itemset

Marks = NDArray[np.uint8]

# Each row has one of these marks, and an occurrence has the OR of its rows' marks. A published row
# of sensitivity 0 has no mark, because it is never deleted.
DELETABLE = 1  # not yet published, and of a sensitivity above 0
PROTECTED = 2  # not yet published, and of sensitivity 0
RETRACTABLE = 4  # published, and of a sensitivity above 0
RETRACTED = 8  # published, and left out of the next release
HIDDEN = 16  # deleted before any reader saw it
RETURNING = 32  # retracted by an earlier run; it comes back unless this run deletes it again
ABSENT = 64  # old copies show it, and the source no longer has it
UNPUBLISHED = DELETABLE | PROTECTED


class Scope(IntEnum):
    """What a reader may look at. The value is the OR of the marks of the rows that it lacks."""

    ALL_COPIES = HIDDEN
    RELEASE = HIDDEN | RETRACTED | ABSENT


class RowMarks:
    """Each row's mark before this run and now, in arrays parallel to `item_holders`."""

    def __init__(self, inputs: PlannerInputs) -> None:
        self.transactions = inputs.item_holders
        self._transaction_count = len(inputs.sizes)
        self.before = list(map(_marks, inputs.item_states, inputs.policy.sensitivities))
        self.marks = [marks.copy() for marks in self.before]

    def marked(self, mark: int) -> list[Numbers]:
        """For each item, the transactions where its row has the mark."""
        by_item = zip(self.transactions, self.marks, strict=True)
        return [transactions[marks & mark > 0] for transactions, marks in by_item]

    def holders(self, itemset: Itemset) -> Numbers:
        """The sensitive transactions that hold the itemset in the source."""
        return in_all(self.transactions[item] for item in itemset)

    def read(
        self, itemsets: Sequence[Itemset], holders: Sequence[Numbers]
    ) -> Iterator[tuple[int, Marks]]:
        """For each item of each itemset, yield the itemset's position and the item's marks.

        The marks are those of the item's rows in the holders of the itemset.
        """
        spread = np.zeros(self._transaction_count, np.uint8)
        for item, positions in enumerate(inverted(itemsets, len(self.marks))):
            if positions:
                spread[self.transactions[item]] = self.marks[item]
            for position in positions:
                yield position, spread.take(holders[position])

    def combined(self, itemsets: Sequence[Itemset], holders: Sequence[Numbers]) -> list[Marks]:
        """For each itemset, the marks of each of its occurrences."""
        combined = [np.zeros(len(transactions), np.uint8) for transactions in holders]
        for position, marks in self.read(itemsets, holders):
            combined[position] |= marks
        return combined

    def delete(self, victims: Victims) -> None:
        for item, transactions in victims.by_item().items():
            rows = self.transactions[item].searchsorted(transactions)
            unpublished = self.before[item][rows] & UNPUBLISHED
            self.marks[item][rows] = np.where(unpublished, HIDDEN, RETRACTED)

    def victims(self, mark: int = UNPUBLISHED | RETRACTABLE | RETURNING) -> Victims:
        """The rows that had the mark before this run and that it has deleted."""
        by_item = zip(self.transactions, self.marks, self.before, strict=True)
        parts = [holders[(now != before) & (before & mark > 0)] for holders, now, before in by_item]
        items = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part) for part in parts])
        return Victims(joined(parts), items)


def _marks(states: NDArray[np.uint8], sensitivity: Fraction) -> Marks:
    table = np.empty(max(RowState) + 1, np.uint8)
    table[RowState.NEW] = DELETABLE if sensitivity else PROTECTED
    table[RowState.PUBLISHED] = RETRACTABLE if sensitivity else 0
    table[RowState.HIDDEN] = HIDDEN
    table[RowState.RETRACTED] = RETURNING
    table[RowState.ABSENT] = ABSENT
    return table[states]
