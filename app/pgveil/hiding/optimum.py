"""`fewest`: the least total deletion, by integer programming over groups of transactions."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.arrays import Positions
from pgveil.hiding.greedy import iga, scs
from pgveil.hiding.groups import Breaks, Group, alike, groups_of
from pgveil.hiding.incidence import Incidence, incidence_of
from pgveil.hiding.problem import Problem, Victims
from pgveil.hiding.program import Program
from pgveil.hiding.situation import Numbers
from pgveil.policy import Itemset

# Limits on work, not on time, so that results repeat.
MOST_LINKS = 3_000_000  # between rows and occurrences, in transactions that are not alike
MOST_FACTORS = 400_000  # in the integer program
NODE_FACTORS = 20_000_000  # nodes of the search times factors
MOST_NODES = 2_000
MOST_WAYS = 4096  # to delete from one group


def fewest(problem: Problem) -> Victims:
    """The lightest victims found, with a bound that equals their weight if they are proven."""
    plans = [scs(problem), iga(problem)]
    incidence, weights = incidence_of(problem), problem.weights()
    bound = _shared_cost_bound(incidence, weights)
    if model := _model(incidence, weights.tolist()):
        nodes = min(MOST_NODES, NODE_FACTORS // model.program.size)
        values, proven_bound = model.program.solve(nodes)
        if values is not None:
            plans.append(model.victims(values))
            bound = max(bound, proven_bound)
    best = min(plans, key=lambda plan: plan.weight(problem.sensitivities))
    return replace(best, lower_bound=bound)


def _shared_cost_bound(incidence: Incidence, weights: NDArray[np.float64]) -> float:
    """Share each row's weight among the occurrences it breaks. None costs less than its share."""
    shares = weights[incidence.items] / np.diff(incidence.row_starts)
    costs = np.minimum.reduceat(shares[incidence.breaking_rows], incidence.occurrence_starts[:-1])
    runs = zip(pairwise(incidence.pattern_starts), incidence.excess, strict=True)
    return math.fsum(np.sort(costs[a:b])[:excess].sum() for (a, b), excess in runs)


@dataclass(frozen=True)
class _Way:
    """A column: how many of some transactions lose these items."""

    column: int
    items: Itemset


class _Model:
    """Constraint p says that pattern p is broken often enough."""

    def __init__(self, incidence: Incidence, weights: list[float]) -> None:
        self.program = Program()
        self._weights = weights
        self._groups: list[tuple[Numbers, list[_Way]]] = []
        for excess in incidence.excess.tolist():
            self.program.constraint(least=excess)
        everywhere = incidence.excess == np.diff(incidence.pattern_starts)
        self._everywhere = frozenset(np.flatnonzero(everywhere).tolist())

    def add(self, group: Group) -> None:
        patterns = frozenset[int]().union(*(breaks for _, breaks in group.knot))
        # Counting is much the easier program, unless there are far more ways than transactions.
        room = min(MOST_WAYS, 2 * len(group.transactions) * (len(group.knot) + len(patterns)))
        if ways := self._lightest_ways(group, room):
            self._count(group, ways, patterns & self._everywhere)
        else:
            for transaction in group.transactions[:, None]:
                if self.program.size <= MOST_FACTORS:
                    self._spell_out(Group(group.knot, transaction), patterns)

    def victims(self, values: Positions) -> Victims:
        parts = []
        for transactions, ways in self._groups:
            for way in ways:
                count = values[way.column]
                taken, transactions = transactions[:count], transactions[count:]
                parts += [Victims(taken, np.full_like(taken, i)) for i in way.items if count]
        return Victims.of(parts)

    def _lightest_ways(self, group: Group, room: int) -> dict[Breaks, tuple[float, Itemset]]:
        """For each set of patterns that can be broken, the lightest items that do it."""
        ways: dict[Breaks, tuple[float, Itemset]] = {frozenset(): (0.0, ())}
        for item, breaks in group.knot:
            for broken, (weight, items) in list(ways.items()):
                way = (weight + self._weights[item], (*items, item))
                ways[broken | breaks] = min(way, ways.get(broken | breaks, way))
            if len(ways) > room:
                return {}
        return ways

    def _count(
        self, group: Group, ways: dict[Breaks, tuple[float, Itemset]], required: Breaks
    ) -> None:
        size = len(group.transactions)
        once = self.program.constraint(most=size)
        columns = [
            _Way(self.program.column(weight, size, dict.fromkeys([*broken, once], 1)), items)
            for broken, (weight, items) in ways.items()
            if items and required <= broken
        ]
        self._groups.append((group.transactions, columns))

    def _spell_out(self, group: Group, patterns: Breaks) -> None:
        """For one transaction: a pattern counts as broken only if one of its items goes."""
        earned = {}
        for pattern in patterns:
            earned[pattern] = self.program.constraint(least=0)
            self.program.column(0.0, 1, {pattern: 1, earned[pattern]: -1})
        for item, breaks in group.knot:
            column = self.program.column(self._weights[item], 1, {earned[p]: 1 for p in breaks})
            self._groups.append((group.transactions, [_Way(column, (item,))]))


def _model(incidence: Incidence, weights: list[float]) -> _Model | None:
    """None if it would be too large."""
    parts = alike(incidence)
    links = np.diff(incidence.row_starts[incidence.transaction_starts])
    if links[[part[0] for part in parts]].sum() > MOST_LINKS:
        return None
    model = _Model(incidence, weights)
    for group in groups_of(incidence, parts, weights):
        model.add(group)
        if model.program.size > MOST_FACTORS:
            return None
    return model
