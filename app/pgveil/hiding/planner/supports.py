"""The supports that a reader would count, given the victims so far."""

from collections.abc import Mapping

import numpy as np

from pgveil.hiding.planner.inputs import PlannerInputs, RowState
from pgveil.hiding.planner.marks import Marks, RowMarks, Scope
from pgveil.hiding.planner.targets import PatternSupport
from pgveil.policy import Itemset


class SupportTracker:
    """Recounts only the sensitive transactions, and takes the rest from the `ScopeCounts`."""

    occurrences: list[Marks]  # for each pattern, parallel to `PlannerInputs.pattern_holders`
    patterns: dict[Scope, list[PatternSupport]]

    def __init__(self, inputs: PlannerInputs, rows: RowMarks) -> None:
        self._inputs = inputs
        self._rows = rows
        self._counts = {Scope.ALL_COPIES: inputs.all_copies, Scope.RELEASE: inputs.release}
        patterns = inputs.policy.patterns
        self._parts = sorted({part for pattern in patterns for part in pattern.parts()})
        self._part_holders = [rows.holders(part) for part in self._parts]
        self._parts_before = rows.combined(self._parts, self._part_holders)
        self.recount()
        self.occurrences_before = self.occurrences

    def recount(self) -> None:
        patterns = self._inputs.policy.patterns
        itemsets = [pattern.items for pattern in patterns]
        self.occurrences = self._rows.combined(itemsets, self._inputs.pattern_holders)
        parts_now = self._rows.combined(self._parts, self._part_holders)
        self.patterns = {}
        for scope in Scope:
            transactions, parts = self._transactions(scope), self._supports(scope, parts_now)
            outside = self._counts[scope].outside
            self.patterns[scope] = []
            for pattern, marks in zip(patterns, self.occurrences, strict=True):
                support = _visible(marks, scope) + outside.get(pattern.items, 0)
                self.patterns[scope].append(PatternSupport(pattern, support, transactions, parts))

    def _transactions(self, scope: Scope) -> int:
        """A transaction that loses its last row is no longer seen."""
        counts = self._counts[scope]
        gone = self._rows.deletions.gone
        if scope is Scope.ALL_COPIES:
            gone &= self._inputs.states == RowState.NEW
        losses = np.bincount(self._inputs.members.transactions[gone], minlength=len(counts.sizes))
        return counts.transactions - int(np.count_nonzero((losses > 0) & (losses == counts.sizes)))

    def _supports(self, scope: Scope, parts_now: list[Marks]) -> Mapping[Itemset, int]:
        supports = self._counts[scope].supports
        return {
            part: int(supports[part]) - _visible(before, scope) + _visible(now, scope)
            for part, before, now in zip(self._parts, self._parts_before, parts_now, strict=True)
        }


def _visible(occurrences: Marks, scope: Scope) -> int:
    return len(occurrences) - int(np.count_nonzero(occurrences & scope.value))
