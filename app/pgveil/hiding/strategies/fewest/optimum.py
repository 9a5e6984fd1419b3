"""`fewest`: the least total weight of deletions, by integer programming."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.problem import Problem, Victims
from pgveil.hiding.strategies.fewest.integer_program import IntegerProgram
from pgveil.hiding.strategies.fewest.subproblems import (
    Breaks,
    Subproblem,
    equivalence_classes,
    subproblems_of,
)
from pgveil.hiding.strategies.iga_swa import iga
from pgveil.hiding.strategies.scs import scs
from pgveil.hiding.strategies.victim_graph import VictimGraph, victim_graph
from pgveil.mining.arrays import Numbers, Positions
from pgveil.policy import Itemset

# These limit work and not time, so that results repeat.
MAX_EDGES = 3_000_000  # of the victim graph, counting equivalent transactions once
MAX_COEFFICIENTS = 400_000  # in the integer program
MAX_OPTIONS = 4096  # sets of items that are listed for one subproblem
INDEPENDENT_OPTIONS = 256  # always worth listing if the subproblem then needs no variable


def fewest(problem: Problem) -> Victims:
    """The lightest victims found, with a lower bound that they reach if they are proven optimal.

    If the program would be too large, it is written for the largest quotas alone. Its bound holds
    for the whole problem too, and `scs` chooses the remaining victims.
    """
    solutions = [scs(problem), iga(problem)]
    graph, weights = victim_graph(problem), problem.weights()
    bound = _shared_cost_bound(graph, weights)
    quotas = sorted((q for q in problem.quotas if q.excess), key=lambda q: -q.excess)
    while not (model := _model(graph, weights.tolist())) and len(quotas) > 1:
        quotas = quotas[: len(quotas) // 2]
        graph = victim_graph(replace(problem, quotas=quotas))
    if model:
        values, open_bound = model.program.solve()
        decided = Victims.of(model.decided).weight(problem.sensitivities)
        bound = max(bound, float(decided) + open_bound)
        if values is not None:
            solved = model.victims(values)
            solutions.append(Victims.of([solved, scs(problem.after(solved))]))
    best = min(solutions, key=lambda solution: solution.weight(problem.sensitivities))
    return replace(best, lower_bound=bound)


def _shared_cost_bound(graph: VictimGraph, weights: NDArray[np.float64]) -> float:
    """A lower bound that needs no solver.

    Each row's weight is split evenly among the occurrences that it breaks. Breaking an occurrence
    then costs at least the smallest share among its rows.
    """
    shares = weights[graph.items] / np.diff(graph.row_starts)
    costs = np.minimum.reduceat(shares[graph.breaking_rows], graph.occurrence_starts[:-1])
    runs = zip(pairwise(graph.pattern_starts), graph.excess, strict=True)
    return math.fsum(np.sort(costs[a:b])[:excess].sum() for (a, b), excess in runs)


_Options = dict[Breaks, tuple[float, Itemset]]
"""For each set of patterns that can be broken, the lightest items that do it, and their weight."""


@dataclass(frozen=True)
class _Variable:
    """A variable of the program, which counts the transactions that lose these items."""

    variable: int
    items: Itemset


class _Model:
    """The integer program of a problem.

    A pattern that must be broken everywhere constrains each subproblem separately. Any other
    pattern needs one constraint that all subproblems share.
    """

    def __init__(self, graph: VictimGraph, weights: list[float]) -> None:
        self.program = IntegerProgram()
        self.decided: list[Victims] = []  # of the subproblems that need no solver
        self._weights = weights
        self._subproblems: list[tuple[Numbers, list[_Variable]]] = []
        some_may_stay = graph.excess < np.diff(graph.pattern_starts)
        self._shared = {
            pattern: self.program.constraint(lower=graph.excess[pattern])
            for pattern in np.flatnonzero(some_may_stay).tolist()
        }

    def add(self, subproblem: Subproblem) -> None:
        patterns = frozenset[int]().union(*(breaks for _, breaks in subproblem.component))
        # One variable for each option is much easier to solve than one for each row, unless there
        # are far more options than transactions.
        limit = 2 * len(subproblem.transactions) * (len(subproblem.component) + len(patterns))
        independent = patterns.isdisjoint(self._shared)
        limit = min(MAX_OPTIONS, max(limit, INDEPENDENT_OPTIONS * independent))
        options = self._lightest_options(subproblem, limit)
        if options and independent:
            self.decided += _victims(subproblem.transactions, options[patterns][1])
        elif options:
            self._add_counted(subproblem, options, patterns.difference(self._shared))
        else:
            for transaction in subproblem.transactions[:, None]:
                if self.program.size <= MAX_COEFFICIENTS:
                    self._add_single(Subproblem(subproblem.component, transaction), patterns)

    def victims(self, values: Positions) -> Victims:
        parts = list(self.decided)
        for transactions, options in self._subproblems:
            for option in options:
                if count := values[option.variable]:
                    parts += _victims(transactions[:count], option.items)
                    transactions = transactions[count:]
        return Victims.of(parts)

    def _lightest_options(self, subproblem: Subproblem, limit: int) -> _Options:
        """Empty if there are more than `limit`."""
        options: _Options = {frozenset(): (0.0, ())}
        for item, breaks in subproblem.component:
            for broken, (weight, items) in list(options.items()):
                option = (weight + self._weights[item], (*items, item))
                options[broken | breaks] = min(option, options.get(broken | breaks, option))
            if len(options) > limit:
                return {}
        return options

    def _add_counted(self, subproblem: Subproblem, options: _Options, required: Breaks) -> None:
        size = len(subproblem.transactions)
        once = self.program.constraint(lower=size if required else 0, upper=size)
        variables = []
        for broken, (weight, items) in options.items():
            if items and required <= broken:
                constraints = [once, *(self._shared[pattern] for pattern in broken - required)]
                variable = self.program.variable(weight, size, dict.fromkeys(constraints, 1))
                variables.append(_Variable(variable, items))
        self._subproblems.append((subproblem.transactions, variables))

    def _add_single(self, subproblem: Subproblem, patterns: Breaks) -> None:
        """Add one transaction, with a variable for each of its rows."""
        constraints = {}
        for pattern in patterns:
            constraints[pattern] = self.program.constraint(lower=pattern not in self._shared)
            if pattern in self._shared:
                self.program.variable(0.0, 1, {self._shared[pattern]: 1, constraints[pattern]: -1})
        for item, breaks in subproblem.component:
            coefficients = {constraints[pattern]: 1 for pattern in breaks}
            variable = self.program.variable(self._weights[item], 1, coefficients)
            self._subproblems.append((subproblem.transactions, [_Variable(variable, (item,))]))


def _victims(transactions: Numbers, items: Itemset) -> list[Victims]:
    return [Victims(transactions, np.full_like(transactions, item)) for item in items]


def _model(graph: VictimGraph, weights: list[float]) -> _Model | None:
    """None if it would be too large."""
    parts = equivalence_classes(graph)
    edges = np.diff(graph.row_starts[graph.transaction_starts])
    if edges[[part[0] for part in parts]].sum() > MAX_EDGES:
        return None
    model = _Model(graph, weights)
    for subproblem in subproblems_of(graph, parts, weights):
        model.add(subproblem)
        if model.program.size > MAX_COEFFICIENTS:
            return None
    return model
