"""`fewest`: the least total deletion, by integer programming over groups of transactions."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.problem import Problem, Victims
from pgveil.hiding.strategies.fewest.integer_program import Program
from pgveil.hiding.strategies.fewest.subproblems import Breaks, Group, alike, groups_of
from pgveil.hiding.strategies.iga_swa import iga
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.strategies.victim_graph import Incidence, incidence_of
from pgveil.mining.arrays import Numbers, Positions
from pgveil.policy import Itemset

# Limits on work, not on time, so that results repeat.
MOST_LINKS = 3_000_000  # between rows and occurrences, in transactions that are not alike
MOST_FACTORS = 400_000  # in the integer program
MOST_WAYS = 4096  # to delete from one group
WAYS_ALONE = 256  # that are worth listing for a group that then needs no column


def fewest(problem: Problem) -> Victims:
    """The lightest victims found, with a bound that equals their weight if they are proven.

    If the program would be too large, it is written for the greatest demands alone. Its bound holds
    for the whole problem too, and the victims that it still lacks are taken greedily.
    """
    plans = [scs(problem), iga(problem)]
    incidence, weights = incidence_of(problem), problem.weights()
    bound = _shared_cost_bound(incidence, weights)
    demands = sorted((d for d in problem.demands if d.excess), key=lambda d: -d.excess)
    while not (model := _model(incidence, weights.tolist())) and len(demands) > 1:
        demands = demands[: len(demands) // 2]
        incidence = incidence_of(replace(problem, demands=demands))
    if model:
        values, open_bound = model.program.solve()
        settled = Victims.of(model.settled).weight(problem.sensitivities)
        bound = max(bound, float(settled) + open_bound)
        if values is not None:
            solved = model.victims(values)
            plans.append(Victims.of([solved, scs(problem.after(solved))]))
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
    """A pattern that must go everywhere binds each group alone. The others bind them together."""

    def __init__(self, incidence: Incidence, weights: list[float]) -> None:
        self.program = Program()
        self.settled: list[Victims] = []  # of the groups that have only one way worth taking
        self._weights = weights
        self._groups: list[tuple[Numbers, list[_Way]]] = []
        some_may_stay = incidence.excess < np.diff(incidence.pattern_starts)
        self._quotas = {
            pattern: self.program.constraint(least=incidence.excess[pattern])
            for pattern in np.flatnonzero(some_may_stay).tolist()
        }

    def add(self, group: Group) -> None:
        patterns = frozenset[int]().union(*(breaks for _, breaks in group.knot))
        # Counting is much the easier program, unless there are far more ways than transactions.
        room = 2 * len(group.transactions) * (len(group.knot) + len(patterns))
        alone = patterns.isdisjoint(self._quotas)
        ways = self._lightest_ways(group, min(MOST_WAYS, max(room, WAYS_ALONE * alone)))
        if ways and alone:
            self.settled += _losing(group.transactions, ways[patterns][1])
        elif ways:
            self._count(group, ways, patterns.difference(self._quotas))
        else:
            for transaction in group.transactions[:, None]:
                if self.program.size <= MOST_FACTORS:
                    self._spell_out(Group(group.knot, transaction), patterns)

    def victims(self, values: Positions) -> Victims:
        parts = list(self.settled)
        for transactions, ways in self._groups:
            for way in ways:
                if count := values[way.column]:
                    parts += _losing(transactions[:count], way.items)
                    transactions = transactions[count:]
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
        once = self.program.constraint(least=size if required else 0, most=size)
        columns = []
        for broken, (weight, items) in ways.items():
            if items and required <= broken:
                constraints = [once, *(self._quotas[pattern] for pattern in broken - required)]
                column = self.program.column(weight, size, dict.fromkeys(constraints, 1))
                columns.append(_Way(column, items))
        self._groups.append((group.transactions, columns))

    def _spell_out(self, group: Group, patterns: Breaks) -> None:
        """For one transaction: a pattern counts as broken only if one of its items goes."""
        constraints = {}
        for pattern in patterns:
            constraints[pattern] = self.program.constraint(least=pattern not in self._quotas)
            if pattern in self._quotas:
                self.program.column(0.0, 1, {self._quotas[pattern]: 1, constraints[pattern]: -1})
        for item, breaks in group.knot:
            factors = {constraints[pattern]: 1 for pattern in breaks}
            column = self.program.column(self._weights[item], 1, factors)
            self._groups.append((group.transactions, [_Way(column, (item,))]))


def _losing(transactions: Numbers, items: Itemset) -> list[Victims]:
    return [Victims(transactions, np.full_like(transactions, item)) for item in items]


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
