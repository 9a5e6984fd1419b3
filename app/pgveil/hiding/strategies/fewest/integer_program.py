"""An integer program, built one variable at a time and solved by HiGHS."""

import math
from collections.abc import Mapping

import highspy
import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Positions

# These limit work and not time, so that results repeat.
MAX_PIVOTS = 50_000
MAX_BRANCHING_COEFFICIENTS = 80_000  # in a larger program, even the first node can take minutes
NODE_BUDGET = 20_000_000  # the limit on branch-and-bound nodes times coefficients
MAX_NODES = 2_000

TOLERANCE = 1e-6

Values = NDArray[np.float64]


class IntegerProgram:
    """Minimizes the total cost of variables that are non-negative integers."""

    def __init__(self) -> None:
        self._limits: list[tuple[float, float]] = []
        self._costs: list[float] = []
        self._upper: list[int] = []
        self._starts = [0]
        self._constraints: list[int] = []
        self._coefficients: list[int] = []

    @property
    def size(self) -> int:
        return len(self._coefficients)

    def constraint(self, *, lower: float = -math.inf, upper: float = math.inf) -> int:
        self._limits.append((lower, upper))
        return len(self._limits) - 1

    def variable(self, cost: float, upper: int, coefficients: Mapping[int, int]) -> int:
        """Add a variable, given its coefficient in each constraint that it is part of."""
        self._costs.append(cost)
        self._upper.append(upper)
        self._constraints += coefficients.keys()
        self._coefficients += coefficients.values()
        self._starts.append(self.size)
        return len(self._costs) - 1

    def solve(self) -> tuple[Positions | None, float]:
        """The best solution found, if any, and a lower bound on the cost of every solution.

        The linear relaxation gives the bound. Rounding its values up or down usually reaches that
        bound, and takes far less work than a full branch and bound.
        """
        if not self._costs:
            return np.empty(0, np.int64), 0.0
        unit = min(cost for cost in self._costs if cost)  # HiGHS's tolerances are absolute
        costs, upper = np.array(self._costs) / unit, np.array(self._upper, np.float64)
        none = np.zeros_like(upper)
        fractional, bound = self._run(costs, none, upper, integer=False)
        if fractional is None:
            return None, 0.0
        if np.all(costs == np.rint(costs)):
            bound = math.ceil(bound - TOLERANCE)
        around = np.floor(fractional + TOLERANCE), np.ceil(fractional - TOLERANCE)
        found = [self._run(costs, *around, integer=True)[0]]
        if self.size <= MAX_BRANCHING_COEFFICIENTS and _cost(found[0], costs) > bound + TOLERANCE:
            values, searched_bound = self._run(costs, none, upper, integer=True)
            found, bound = [*found, values], max(bound, searched_bound)
        best = min(found, key=lambda values: _cost(values, costs))
        return None if best is None else best.astype(np.int64), bound * unit

    def _run(
        self, costs: Values, lower: Values, upper: Values, *, integer: bool
    ) -> tuple[Values | None, float]:
        solver = highspy.Highs()
        solver.setOptionValue("output_flag", False)
        solver.setOptionValue("mip_rel_gap", 0.0)
        solver.setOptionValue("mip_max_nodes", min(MAX_NODES, NODE_BUDGET // self.size))
        solver.setOptionValue("simplex_iteration_limit", MAX_PIVOTS)
        solver.passModel(self._model(costs, lower, upper, integer=integer))
        solver.run()
        info, values = solver.getInfo(), np.array(solver.getSolution().col_value)
        optimal = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
        if not integer:
            return values if optimal else None, info.objective_function_value
        if info.primal_solution_status != highspy.kSolutionStatusFeasible:
            return None, 0.0
        values = np.rint(values)
        return values, _cost(values, costs) if optimal else info.mip_dual_bound

    def _model(
        self, costs: Values, lower: Values, upper: Values, *, integer: bool
    ) -> highspy.HighsLp:
        model = highspy.HighsLp()
        model.num_col_, model.num_row_ = len(costs), len(self._limits)
        model.col_cost_, model.col_lower_, model.col_upper_ = costs, lower, upper
        model.row_lower_, model.row_upper_ = np.array(self._limits).T
        model.a_matrix_.start_ = self._starts
        model.a_matrix_.index_ = self._constraints
        model.a_matrix_.value_ = np.array(self._coefficients)
        if integer:
            model.integrality_ = [highspy.HighsVarType.kInteger] * len(costs)
        return model


def _cost(values: Values | None, costs: Values) -> float:
    return math.inf if values is None else math.fsum(values * costs)
