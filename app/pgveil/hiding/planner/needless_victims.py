"""Puts back the victims that later ones have made needless."""

from dataclasses import replace

import numpy as np

from pgveil.hiding.planner.marks import (
    DELETABLE,
    PROTECTED,
    PROTECTED_PUBLISHED,
    PUBLISHED,
    RETRACTABLE,
    RETURNING,
    Scope,
)
from pgveil.hiding.planner.working_copy import WorkingCopy
from pgveil.mining.arrays import Mask, inverted

# When thousands of ratio targets share items, each sweep can make room for another, hundreds of
# times over. So the sweeps are limited to this budget divided by the number of patterns.
SWEEP_BUDGET = 40_000
MIN_SWEEPS = 4


def put_back_needless(working: WorkingCopy) -> bool:
    """Tell whether any victim was put back. The rows that are worst to lose are tried first."""
    sweeps = max(MIN_SWEEPS, SWEEP_BUDGET // max(len(working.inputs.policy.patterns), 1))
    restored = False
    for mark in (PROTECTED_PUBLISHED, RETRACTABLE, PROTECTED, DELETABLE, RETURNING):
        for _ in range(sweeps):
            if not (len(working.rows.victims(mark)) and _Sweep(working, mark).run()):
                break
            working.supports.recount()
            restored = True
    return restored


class _Sweep:
    """One pass over the victims with a mark, which puts back those that the targets allow.

    It updates the supports of the patterns but not of their subsets. That is safe, since those only
    rise and so loosen the targets. The next sweep finds what this one misses.
    """

    def __init__(self, working: WorkingCopy, mark: int) -> None:
        self._rows = working.rows
        self._mark = mark
        self._holders = working.inputs.pattern_holders
        itemsets = [pattern.items for pattern in working.inputs.policy.patterns]
        self._patterns_with = inverted(itemsets, len(working.rows.marks))
        # Old copies show a retracted row anyway, so putting it back changes only the release.
        self._scopes = [Scope.RELEASE] if mark & (PUBLISHED | RETURNING) else list(Scope)
        keys = [(scope, pattern) for scope in self._scopes for pattern in range(len(itemsets))]
        self._supports = {key: working.support(*key, mark) for key in keys}
        self._missing = {key: np.zeros(len(self._holders[key[1]]), np.uint8) for key in keys}
        for pattern, marks in working.rows.read(itemsets, self._holders):
            for scope in self._scopes:
                self._missing[scope, pattern] += marks & scope.value > 0
        self._flags = np.zeros(len(working.inputs.sizes), np.bool_)

    def run(self) -> int:
        return sum(self._restore(item) for item in range(len(self._rows.marks)))

    def _restore(self, item: int) -> int:
        marks, before = self._rows.marks[item], self._rows.before[item]
        rows = np.flatnonzero((marks != before) & (before == self._mark))
        if not len(rows):
            return 0
        rows = rows[self._rows.deletions.left(item)[rows] > 0]
        keys = [(scope, p) for scope in self._scopes for p in self._patterns_with[item]]
        transactions = self._rows.transactions[item][rows]
        self._flags[transactions] = True
        self._keep_those_that_fit(item, keys)
        rows = rows[self._flags[transactions]]
        if len(rows):
            self._rows.put_back(item, rows)
            for key in keys:
                current = self._supports[key]
                support = current.support + int(np.count_nonzero(self._completed(key)))
                self._supports[key] = replace(current, support=support)
                self._missing[key] -= self._flags[self._holders[key[1]]]
        self._flags[transactions] = False
        return len(rows)

    def _keep_those_that_fit(self, item: int, keys: list[tuple[Scope, int]]) -> None:
        """Unflag the transactions in which putting the item back would miss a target.

        The tightest patterns go first, so that the others spend no headroom on rows that they
        refuse.
        """
        room = {key: self._supports[key].headroom(item, len(self._holders[key[1]])) for key in keys}
        for key in sorted(keys, key=room.__getitem__):
            completed = self._holders[key[1]][self._completed(key)]
            self._flags[completed[room[key] :]] = False

    def _completed(self, key: tuple[Scope, int]) -> Mask:
        """The occurrences that putting back the flagged rows would make whole."""
        completed: Mask = self._flags[self._holders[key[1]]] & (self._missing[key] == 1)
        return completed
