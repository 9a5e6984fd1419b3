"""`fewest`: the least total weight of deletions, by integer programming."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pgveil.hiding.members import Members
from pgveil.hiding.problem import Problem
from pgveil.hiding.strategies.fewest.costs import Costs, Shared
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
from pgveil.hiding.victims import Victims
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
    graph, members = victim_graph(problem), problem.members
    bound = _shared_cost_bound(graph, members)
    quotas = sorted((q for q in problem.quotas if q.excess), key=lambda q: -q.excess)
    while not (model := _model(graph, members)) and len(quotas) > 1:
        quotas = quotas[: len(quotas) // 2]
        graph = victim_graph(replace(problem, quotas=quotas))
    if model:
        values, open_bound = model.program.solve()
        decided = members.weight(Victims.of(model.decided))
        bound = max(bound, float(decided) + open_bound)
        if values is not None:
            solved = model.victims(values)
            solutions.append(Victims.of([solved, scs(problem.after(solved))]))
    best = min(solutions, key=members.weight)
    return replace(best, lower_bound=bound)


def _shared_cost_bound(graph: VictimGraph, members: Members) -> float:
    """A lower bound that needs no solver.

    Each member's weight is split evenly among its groups, and each row's among the occurrences that
    it breaks. Breaking an occurrence then costs at least the smallest share among its rows.
    """
    rows = members.each(graph.every_row)
    weights = members.weights[members.numbers[rows.items]] / rows.item_supports()[rows.items]
    shares = np.add.reduceat(weights, rows.starts[:-1]) / np.diff(graph.row_starts)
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

    def __init__(self, graph: VictimGraph) -> None:
        self.program = IntegerProgram()
        self.decided: list[Victims] = []  # of the subproblems that need no solver
        self._subproblems: list[tuple[Numbers, list[_Variable]]] = []
        some_may_stay = graph.excess < np.diff(graph.pattern_starts)
        self._shared = {
            pattern: self.program.constraint(lower=graph.excess[pattern])
            for pattern in np.flatnonzero(some_may_stay).tolist()
        }

    def add(self, subproblem: Subproblem) -> None:
        patterns = frozenset[int]().union(*(choice.breaks for choice in subproblem.component))
        # One variable for each option is much easier to solve than one for each row, unless there
        # are far more options than transactions.
        limit = 2 * len(subproblem.transactions) * (len(subproblem.component) + len(patterns))
        independent = patterns.isdisjoint(self._shared)
        limit = min(MAX_OPTIONS, max(limit, INDEPENDENT_OPTIONS * independent))
        options = _lightest_options(subproblem, limit)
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
        goes_with: dict[Shared, dict[int, int]] = defaultdict(dict)
        for choice in subproblem.component:
            coefficients = {constraints[pattern]: 1 for pattern in choice.breaks}
            for shared in sorted(choice.shared):
                constraint = self.program.constraint(lower=0)
                goes_with[shared][constraint], coefficients[constraint] = 1, -1
            variable = _Variable(
                self.program.variable(choice.weight, 1, coefficients), (choice.item,)
            )
            self._subproblems.append((subproblem.transactions, [variable]))
        for shared, coefficients in goes_with.items():
            self.program.variable(shared.weight, 1, coefficients)


def _lightest_options(subproblem: Subproblem, limit: int) -> _Options:
    """Empty if there are more than `limit`."""
    none: tuple[Breaks, frozenset[Shared]] = frozenset(), frozenset()
    sets: dict[tuple[Breaks, frozenset[Shared]], tuple[float, Itemset]] = {none: (0.0, ())}
    for choice in subproblem.component:
        for (broken, shared), (weight, items) in list(sets.items()):
            key = broken | choice.breaks, shared | choice.shared
            option = weight + choice.added_to(shared), (*items, choice.item)
            sets[key] = min(option, sets.get(key, option))
        if len(sets) > limit:
            return {}
    options: _Options = {}
    for (broken, _), option in sets.items():
        options[broken] = min(option, options.get(broken, option))
    return options


def _victims(transactions: Numbers, items: Itemset) -> list[Victims]:
    return [Victims.of_item(item, transactions) for item in items]


def _model(graph: VictimGraph, members: Members) -> _Model | None:
    """None if it would be too large."""
    costs = Costs(graph, members)
    parts = equivalence_classes(graph, costs)
    edges = np.diff(graph.row_starts[graph.transaction_starts])
    if edges[[part[0] for part in parts]].sum() > MAX_EDGES:
        return None
    model = _Model(graph)
    for subproblem in subproblems_of(graph, parts, costs):
        model.add(subproblem)
        if model.program.size > MAX_COEFFICIENTS:
            return None
    return model
