"""The restrictive rows of the sensitive transactions, and what has become of each."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.members import Deletions
from pgveil.hiding.planner.inputs import PlannerInputs, RowState
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Integers, Mask, Numbers, in_all, inverted
from pgveil.policy import Itemset

Marks = NDArray[np.uint8]

# Each row has one of these marks, and an occurrence has the OR of its rows' marks. A group's row
# has a sensitivity of 0 if any member's has.
DELETABLE = 1  # not yet published, and of a sensitivity above 0
PROTECTED = 2  # not yet published, and of sensitivity 0
RETRACTABLE = 4  # published, and of a sensitivity above 0
RETRACTED = 8  # published, and left out of the next release
HIDDEN = 16  # deleted before any reader saw it
RETURNING = 32  # retracted by an earlier run; it comes back unless this run deletes it again
ABSENT = 64  # old copies show it, and the source no longer has it
PROTECTED_PUBLISHED = 128  # published, and of sensitivity 0
UNPUBLISHED = DELETABLE | PROTECTED
PUBLISHED = RETRACTABLE | PROTECTED_PUBLISHED


class Scope(IntEnum):
    """What a reader may look at. The value is the OR of the marks of the rows that it lacks."""

    ALL_COPIES = HIDDEN
    RELEASE = HIDDEN | RETRACTED | ABSENT


class RowMarks:
    """Each row's mark before this run and now, in arrays parallel to `Members.holders`."""

    def __init__(self, inputs: PlannerInputs) -> None:
        self._members = members = inputs.members
        self.transactions, self.deletions = members.holders, Deletions(members)
        self._transaction_count = len(inputs.sizes)
        self.before = list(
            map(
                _marks,
                members.per_holder(np.bitwise_or, inputs.states),
                members.per_holder(np.logical_or, members.protected),
                strict=False,
            )
        )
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
        """Also delete each group that is left without a member in a transaction."""
        chosen = victims.by_item()
        for item, transactions in chosen.items():
            self._delete(item, self.transactions[item].searchsorted(transactions))
        for item in {other for one in chosen for other in self._members.overlapping[one]}:
            shown = self.marks[item] & Scope.RELEASE.value == 0
            self._delete(item, np.flatnonzero(shown & (self.deletions.left(item) == 0)))

    def put_back(self, item: int, rows: Integers) -> None:
        self._mark(item, rows, self.before[item][rows])

    def _delete(self, item: int, rows: Integers) -> None:
        unpublished = self.before[item][rows] & UNPUBLISHED
        self._mark(item, rows, np.where(unpublished, HIDDEN, RETRACTED).astype(np.uint8))

    def _mark(self, item: int, rows: Integers, marks: Marks) -> None:
        self.marks[item][rows] = marks
        self.deletions.choose(item, self.marks[item] != self.before[item])

    def victims(self, mark: int = UNPUBLISHED | PUBLISHED | RETURNING) -> Victims:
        """The rows that had the mark before this run and that it has deleted."""
        by_item = zip(self.transactions, self.marks, self.before, strict=True)
        parts = [holders[(now != before) & (before & mark > 0)] for holders, now, before in by_item]
        return Victims.of_items(parts)


def _marks(states: NDArray[np.uint8], protected: Mask) -> Marks:
    table = np.empty((max(RowState) + 1, 2), np.uint8)
    table[RowState.NEW] = DELETABLE, PROTECTED
    table[RowState.PUBLISHED] = RETRACTABLE, PROTECTED_PUBLISHED
    table[RowState.HIDDEN] = HIDDEN
    table[RowState.RETRACTED] = RETURNING
    table[RowState.ABSENT] = ABSENT
    return table[states, protected.view(np.uint8)]
