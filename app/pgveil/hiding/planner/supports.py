"""The supports that a reader would count, given the victims so far."""

from collections.abc import Mapping

import numpy as np

from pgveil.hiding.planner.inputs import Situation
from pgveil.hiding.planner.row_marks import UNPUBLISHED, Marks, Rows, World
from pgveil.hiding.planner.targets import Standing
from pgveil.policy import Itemset


class Census:
    """Counts the sensitive transactions. The others never change, and the sights include them."""

    occurrences: list[Marks]  # for each pattern, beside `Situation.pattern_holders`
    standings: dict[World, list[Standing]]

    def __init__(self, situation: Situation, rows: Rows) -> None:
        self._situation = situation
        self._rows = rows
        self._sights = {World.MERGED: situation.merged, World.CURRENT: situation.current}
        patterns = situation.policy.patterns
        self._parts = sorted({part for pattern in patterns for part in pattern.parts()})
        self._part_holders = [rows.holders(part) for part in self._parts]
        self._parts_before = rows.combined(self._parts, self._part_holders)
        self.recount()
        self.occurrences_before = self.occurrences

    def recount(self) -> None:
        patterns = self._situation.policy.patterns
        itemsets = [pattern.items for pattern in patterns]
        self.occurrences = self._rows.combined(itemsets, self._situation.pattern_holders)
        parts_now = self._rows.combined(self._parts, self._part_holders)
        self.standings = {}
        for world in World:
            transactions, parts = self._transactions(world), self._supports(world, parts_now)
            departed = self._sights[world].departed
            self.standings[world] = [
                Standing(
                    pattern,
                    _in_sight(marks, world) + departed.get(pattern.items, 0),
                    transactions,
                    parts,
                )
                for pattern, marks in zip(patterns, self.occurrences, strict=True)
            ]

    def _transactions(self, world: World) -> int:
        """A transaction that loses its last row is no longer seen."""
        sight = self._sights[world]
        victims = (
            self._rows.victims() if world is World.CURRENT else self._rows.victims(UNPUBLISHED)
        )
        losses = np.bincount(victims.transactions, minlength=len(sight.sizes))
        return sight.transactions - int(np.count_nonzero((losses > 0) & (losses == sight.sizes)))

    def _supports(self, world: World, parts_now: list[Marks]) -> Mapping[Itemset, int]:
        supports = self._sights[world].supports
        return {
            part: int(supports[part]) - _in_sight(before, world) + _in_sight(now, world)
            for part, before, now in zip(self._parts, self._parts_before, parts_now, strict=True)
        }


def _in_sight(occurrences: Marks, world: World) -> int:
    return len(occurrences) - int(np.count_nonzero(occurrences & world.value))
