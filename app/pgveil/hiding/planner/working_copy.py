"""A decision in the making: the victims so far, and the problems that remain."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from pgveil.hiding.keepable import Keepable
from pgveil.hiding.planner.inputs import Situation
from pgveil.hiding.planner.pattern_order import by_falling_support
from pgveil.hiding.planner.row_marks import (
    FREE,
    RETRACTABLE,
    RETURNING,
    SPARED,
    UNPUBLISHED,
    Rows,
    World,
)
from pgveil.hiding.planner.supports import Census
from pgveil.hiding.planner.targets import Draw, Standing
from pgveil.hiding.planner.victim_items import preferred
from pgveil.hiding.problem import Demand, Problem, Victims
from pgveil.mining.arrays import Mask
from pgveil.policy import Chance, Itemset

PATIENCE = 60  # steps after which a pattern that is still over its target goes to 0


class Draft:
    def __init__(self, situation: Situation, keepable: Keepable | None = None) -> None:
        self.situation = situation
        self.rows = Rows(situation)
        self.census = Census(situation, self.rows)
        self.bounds: list[float | None] = []  # for each step, the one that came with its victims
        self._order = by_falling_support(situation.pattern_holders)
        self._draws: dict[int, Draw] = {}  # of the patterns that have been above chance
        self._keepable = keepable
        self._draw_landings()

    def delete(self, victims: Victims) -> None:
        self.bounds.append(victims.lower_bound)
        self.rows.delete(victims)
        self.census.recount()
        self._draw_landings()

    def standing(self, world: World, pattern: int, mark: int) -> Standing:
        """Only free rows go for the sake of a landing point; others only for the bound."""
        standing = self.census.standings[world][pattern]
        if mark == FREE and pattern in self._draws:
            return replace(standing, depth=self._draws[pattern].depth)
        return standing

    def problem(self, world: World, mark: int) -> Problem | None:
        """What deleting rows with the mark can do for the world's targets, if anything."""
        over = [p for p in self._order if self.standing(world, p, mark).excess()]
        demands = self._free(world, over) if mark == FREE else self._forced(world, over, mark)
        if not demands:
            return None
        return self._problem(world, mark, demands)

    def relaxation(self) -> Problem:
        """A problem that the free victims of any valid decision would solve."""
        world, demands = World.MERGED, {}
        for pattern, standing in enumerate(self.census.standings[world]):
            breakable = self._having(world, pattern, FREE)
            choices = self._deletable(pattern)
            demands[pattern] = self._demand(world, pattern, choices, breakable, standing.excess())
        return self._problem(world, FREE, demands)

    def _free(self, world: World, over: list[int]) -> dict[int, Demand]:
        patterns = self.situation.policy.patterns
        firsts = [preferred(patterns[pattern], self.situation) for pattern in over]
        marks = self.rows.combined(firsts, [self.situation.pattern_holders[p] for p in over])
        demands = {}
        for pattern, choices, of_choices in zip(over, firsts, marks, strict=True):
            breakable = (of_choices & FREE > 0)[self._whole(world, pattern)]
            if not breakable.any():
                choices = tuple(item for item in self._deletable(pattern) if item not in choices)
                breakable = self._having(world, pattern, FREE)
            if breakable.any():
                excess = self.standing(world, pattern, FREE).excess(choices)
                demands[pattern] = self._demand(world, pattern, choices, breakable, excess)
        return demands

    def _forced(self, world: World, over: list[int], mark: int) -> dict[int, Demand]:
        """Demands of the patterns for which every milder means is used up."""
        milder = {RETURNING: 0, SPARED: FREE, RETRACTABLE: UNPUBLISHED | RETURNING}[mark]
        demands = {}
        for pattern in over:
            breakable = self._having(world, pattern, mark)
            if self._having(world, pattern, milder).any() or not breakable.any():
                continue
            standing = self.standing(world, pattern, mark)
            choices = self._deletable(pattern)
            if mark == RETURNING:
                choices = self._returning(world, pattern)
            elif mark == SPARED:
                choices = tuple(item for item in standing.pattern.items if item not in choices)
            else:
                costs = {item: standing.excess((item,)) for item in choices}
                choices = tuple(item for item in choices if costs[item] == min(costs.values()))
            excess = min(standing.excess((item,)) for item in choices)
            demands[pattern] = self._demand(world, pattern, choices, breakable, excess)
        return demands

    def _demand(
        self, world: World, pattern: int, choices: Itemset, breakable: Mask, excess: int
    ) -> Demand:
        most = int(np.count_nonzero(breakable))
        return Demand(
            self.situation.policy.patterns[pattern].items,
            choices,
            self.situation.pattern_holders[pattern][self._whole(world, pattern)],
            breakable,
            most if excess and len(self.bounds) >= PATIENCE else min(excess, most),
            self._draws[pattern].lottery if pattern in self._draws else None,
        )

    def _problem(self, world: World, mark: int, demands: dict[int, Demand]) -> Problem:
        sensitivities = self.situation.policy.sensitivities
        # A pattern that meets its targets demands nothing, but still counts in an item's cover.
        for pattern in set(self._order) - set(demands):
            none = np.zeros(np.count_nonzero(self._whole(world, pattern)), np.bool_)
            demands[pattern] = self._demand(world, pattern, (), none, 0)
        return Problem(
            [demands[pattern] for pattern in self._order],
            self.rows.marked(mark),
            sensitivities if mark == FREE else (Fraction(1),) * len(sensitivities),
            self.situation.item_supports,
            self.situation.sizes,
            self._keepable,
            self.rows.victims(),
        )

    def _whole(self, world: World, pattern: int) -> Mask:
        whole: Mask = self.census.occurrences[pattern] & world.value == 0
        return whole

    def _having(self, world: World, pattern: int, mark: int) -> Mask:
        """For each of the pattern's holders in the world, whether one of its rows has the mark."""
        return self.census.occurrences[pattern][self._whole(world, pattern)] & mark > 0

    def _returning(self, world: World, pattern: int) -> Itemset:
        """The pattern's items that have a returning row in one of its occurrences."""
        items = self.situation.policy.patterns[pattern].items
        holders = self.situation.pattern_holders[pattern][self._whole(world, pattern)]
        marks = self.rows.combined([(item,) for item in items], [holders] * len(items))
        return tuple(
            item for item, its in zip(items, marks, strict=True) if (its & RETURNING).any()
        )

    def _deletable(self, pattern: int) -> Itemset:
        policy = self.situation.policy
        return tuple(item for item in policy.patterns[pattern].items if policy.sensitivities[item])

    def _draw_landings(self) -> None:
        policy = self.situation.policy
        for number, pattern in enumerate(policy.patterns):
            if number in self._draws or Chance() not in pattern.targets:
                continue
            if not all(self.census.standings[world][number].meets(Chance()) for world in World):
                self._draws[number] = Draw.of(policy.names(pattern.items), self.situation.seed)
