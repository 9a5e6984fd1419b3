"""Puts back the victims that later ones have made needless."""

from dataclasses import replace

import numpy as np

from pgveil.hiding.planner.row_marks import FREE, RETRACTABLE, RETURNING, SPARED, World
from pgveil.hiding.planner.working_copy import Draft
from pgveil.mining.arrays import Mask, inverted

# Thousands of entangled ratios can make room for each other for hundreds of sweeps.
SWEPT_PATTERNS = 40_000
LEAST_SWEEPS = 4


def restore_needless(draft: Draft) -> bool:
    """Tell whether any went back. The rows that are worst to lose have first claim on any room."""
    sweeps = max(LEAST_SWEEPS, SWEPT_PATTERNS // max(len(draft.situation.policy.patterns), 1))
    restored = False
    for mark in (RETRACTABLE, SPARED, FREE, RETURNING):
        for _ in range(sweeps):
            if not (len(draft.rows.victims(mark)) and _Sweep(draft, mark).run()):
                break
            draft.census.recount()
            restored = True
    return restored


class _Sweep:
    """One pass over the victims with a mark.

    It follows the supports of the patterns but not of their parts. Those only rise, which makes
    more room, so the next sweep finds what this one misses.
    """

    def __init__(self, draft: Draft, mark: int) -> None:
        self._rows = draft.rows
        self._mark = mark
        self._holders = draft.situation.pattern_holders
        itemsets = [pattern.items for pattern in draft.situation.policy.patterns]
        self._patterns_with = inverted(itemsets, len(draft.rows.marks))
        # A retracted row never left the merge.
        self._worlds = [World.CURRENT] if mark & (RETRACTABLE | RETURNING) else list(World)
        keys = [(world, pattern) for world in self._worlds for pattern in range(len(itemsets))]
        self._standings = {key: draft.standing(*key, mark) for key in keys}
        self._missing = {key: np.zeros(len(self._holders[key[1]]), np.uint8) for key in keys}
        for pattern, marks in draft.rows.read(itemsets, self._holders):
            for world in self._worlds:
                self._missing[world, pattern] += marks & world.value > 0
        self._flags = np.zeros(len(draft.situation.sizes), np.bool_)

    def run(self) -> int:
        return sum(self._restore(item) for item in range(len(self._rows.marks)))

    def _restore(self, item: int) -> int:
        marks, before = self._rows.marks[item], self._rows.before[item]
        rows = np.flatnonzero((marks != before) & (before == self._mark))
        if not len(rows):
            return 0
        keys = [(world, p) for world in self._worlds for p in self._patterns_with[item]]
        transactions = self._rows.transactions[item][rows]
        self._flags[transactions] = True
        self._keep_those_that_fit(item, keys)
        rows = rows[self._flags[transactions]]
        if len(rows):
            marks[rows] = before[rows]
            for key in keys:
                standing = self._standings[key]
                support = standing.support + int(np.count_nonzero(self._completed(key)))
                self._standings[key] = replace(standing, support=support)
                self._missing[key] -= self._flags[self._holders[key[1]]]
        self._flags[transactions] = False
        return len(rows)

    def _keep_those_that_fit(self, item: int, keys: list[tuple[World, int]]) -> None:
        """Lower the flags of the transactions for which some pattern has no room.

        Patterns with no room at all go first, so that no room is promised to a row they refuse.
        """
        rooms = {key: self._standings[key].room(item, len(self._holders[key[1]])) for key in keys}
        for key in sorted(keys, key=rooms.__getitem__):
            completed = self._holders[key[1]][self._completed(key)]
            self._flags[completed[rooms[key] :]] = False

    def _completed(self, key: tuple[World, int]) -> Mask:
        """The occurrences that lack nothing but a flagged row."""
        completed: Mask = self._flags[self._holders[key[1]]] & (self._missing[key] == 1)
        return completed
