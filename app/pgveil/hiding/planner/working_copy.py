"""The victims chosen so far, and the next problem to hand to a strategy."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.members import Members
from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.hiding.planner.marks import (
    DELETABLE,
    PROTECTED,
    PROTECTED_PUBLISHED,
    PUBLISHED,
    RETRACTABLE,
    RETURNING,
    UNPUBLISHED,
    RowMarks,
    Scope,
)
from pgveil.hiding.planner.pattern_order import by_falling_support
from pgveil.hiding.planner.supports import SupportTracker
from pgveil.hiding.planner.targets import ChanceRandomness, PatternSupport, preferred_items
from pgveil.hiding.problem import Problem, Quota
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Mask
from pgveil.policy import Chance, Itemset

MAX_STEPS = 60  # after this many, a pattern that still misses its target is hidden completely


class WorkingCopy:
    def __init__(self, inputs: PlannerInputs, loss_counter: LossCounter | None = None) -> None:
        self.inputs = inputs
        self.rows = RowMarks(inputs)
        self.supports = SupportTracker(inputs, self.rows)
        self.step_bounds: list[float | None] = []  # the `lower_bound` of each step's victims
        self._order = by_falling_support(inputs.pattern_holders)
        self._randomness: dict[int, ChanceRandomness] = {}  # of patterns that were above chance
        self._loss_counter = loss_counter
        self._randomize_chance()

    def delete(self, victims: Victims) -> None:
        self.step_bounds.append(victims.lower_bound)
        self.rows.delete(victims)
        self.supports.recount()
        self._randomize_chance()

    def support(self, scope: Scope, pattern: int, mark: int) -> PatternSupport:
        """The pattern's support, with its targets as they apply to deleting rows with the mark.

        The random margin below chance is worth deleting DELETABLE rows for. Any other row is
        deleted only to bring the lift down to 1.
        """
        current = self.supports.patterns[scope][pattern]
        if mark == DELETABLE and pattern in self._randomness:
            return replace(current, margin=self._randomness[pattern].margin)
        return current

    def problem(self, scope: Scope, mark: int) -> Problem | None:
        """The problem of meeting the targets by deleting rows with the mark, if that can help."""
        over = [p for p in self._order if self.support(scope, p, mark).excess()]
        if mark == DELETABLE:
            quotas = self._new_row_quotas(scope, over)
        else:
            quotas = self._fallback_quotas(scope, over, mark)
        return self._problem(scope, mark, quotas) if quotas else None

    def relaxation(self) -> Problem:
        """A problem that the DELETABLE victims of any valid decision would solve."""
        scope, quotas = Scope.ALL_COPIES, {}
        for pattern, current in enumerate(self.supports.patterns[scope]):
            breakable = self._with_mark(scope, pattern, DELETABLE)
            choices = self._deletable(pattern)
            quotas[pattern] = self._quota(scope, pattern, choices, breakable, current.excess())
        return self._problem(scope, DELETABLE, quotas)

    def _new_row_quotas(self, scope: Scope, over: list[int]) -> dict[int, Quota]:
        patterns = self.inputs.policy.patterns
        preferred = [preferred_items(patterns[pattern], self.inputs) for pattern in over]
        marks = self.rows.combined(preferred, [self.inputs.pattern_holders[p] for p in over])
        quotas = {}
        for pattern, choices, of_choices in zip(over, preferred, marks, strict=True):
            breakable = (of_choices & DELETABLE > 0)[self._whole(scope, pattern)]
            if not breakable.any():
                choices = tuple(item for item in self._deletable(pattern) if item not in choices)
                breakable = self._with_mark(scope, pattern, DELETABLE)
            if breakable.any():
                excess = self.support(scope, pattern, DELETABLE).excess(choices)
                quotas[pattern] = self._quota(scope, pattern, choices, breakable, excess)
        return quotas

    def _fallback_quotas(self, scope: Scope, over: list[int], mark: int) -> dict[int, Quota]:
        """Quotas for the patterns that have no row left that should be deleted before these."""
        tried = {RETURNING: 0, PROTECTED: DELETABLE, RETRACTABLE: UNPUBLISHED | RETURNING}
        tried[PROTECTED_PUBLISHED] = tried[RETRACTABLE] | RETRACTABLE
        quotas = {}
        for pattern in over:
            breakable = self._with_mark(scope, pattern, mark)
            if self._with_mark(scope, pattern, tried[mark]).any() or not breakable.any():
                continue
            current = self.support(scope, pattern, mark)
            choices = self._having(scope, pattern, mark)
            if mark & PUBLISHED:
                costs = {item: current.excess((item,)) for item in choices}
                choices = tuple(item for item in choices if costs[item] == min(costs.values()))
                breakable = self._with_mark(scope, pattern, mark, choices)
            excess = min(current.excess((item,)) for item in choices)
            quotas[pattern] = self._quota(scope, pattern, choices, breakable, excess)
        return quotas

    def _quota(
        self, scope: Scope, pattern: int, choices: Itemset, breakable: Mask, excess: int
    ) -> Quota:
        most = int(np.count_nonzero(breakable))
        return Quota(
            self.inputs.policy.patterns[pattern].items,
            choices,
            self.inputs.pattern_holders[pattern][self._whole(scope, pattern)],
            breakable,
            most if excess and len(self.step_bounds) >= MAX_STEPS else min(excess, most),
            self._randomness[pattern].shuffle_seed if pattern in self._randomness else None,
        )

    def _problem(self, scope: Scope, mark: int, quotas: dict[int, Quota]) -> Problem:
        sensitivities = self.inputs.policy.sensitivities
        # A pattern that meets its targets has a quota of 0, but still counts in an item's cover.
        for pattern in set(self._order) - set(quotas):
            none = np.zeros(np.count_nonzero(self._whole(scope, pattern)), np.bool_)
            quotas[pattern] = self._quota(scope, pattern, (), none, 0)
        return Problem(
            [quotas[pattern] for pattern in self._order],
            self.rows.marked(mark),
            sensitivities if mark == DELETABLE else (Fraction(1),) * len(sensitivities),
            self.inputs.members if mark == DELETABLE else self._unweighted,
            self.inputs.item_supports,
            self.inputs.sizes,
            self._loss_counter,
            self.rows.victims(),
        )

    @cached_property
    def _unweighted(self) -> Members:
        return replace(self.inputs.members, sensitivities={})

    def _whole(self, scope: Scope, pattern: int) -> Mask:
        whole: Mask = self.supports.occurrences[pattern] & scope.value == 0
        return whole

    def _with_mark(self, scope: Scope, pattern: int, mark: int, among: Itemset = ()) -> Mask:
        """For each of the pattern's occurrences in the scope, whether a row of it has the mark."""
        marks = self.supports.occurrences[pattern]
        if among:
            (marks,) = self.rows.combined([among], [self.inputs.pattern_holders[pattern]])
        return marks[self._whole(scope, pattern)] & mark > 0

    def _having(self, scope: Scope, pattern: int, mark: int) -> Itemset:
        """The pattern's items that have a row with the mark in one of its occurrences."""
        items = self.inputs.policy.patterns[pattern].items
        holders = self.inputs.pattern_holders[pattern][self._whole(scope, pattern)]
        marks = self.rows.combined([(item,) for item in items], [holders] * len(items))
        return tuple(item for item, m in zip(items, marks, strict=True) if (m & mark).any())

    def _deletable(self, pattern: int) -> Itemset:
        policy = self.inputs.policy
        return tuple(item for item in policy.patterns[pattern].items if policy.sensitivities[item])

    def _randomize_chance(self) -> None:
        policy = self.inputs.policy
        for number, pattern in enumerate(policy.patterns):
            if number in self._randomness or Chance() not in pattern.targets:
                continue
            if not all(self.supports.patterns[scope][number].meets(Chance()) for scope in Scope):
                names = policy.names(pattern.items)
                self._randomness[number] = ChanceRandomness.of(names, self.inputs.seed)
