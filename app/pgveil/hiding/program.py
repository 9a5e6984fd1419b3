"""An integer program, built column by column and solved by HiGHS."""

import math
from collections.abc import Mapping

import highspy
import numpy as np

from pgveil.hiding.arrays import Positions


class Program:
    """Minimizes the cost of columns that are whole numbers from 0."""

    def __init__(self) -> None:
        self._limits: list[tuple[float, float]] = []
        self._costs: list[float] = []
        self._most: list[int] = []
        self._starts = [0]
        self._constraints: list[int] = []
        self._factors: list[int] = []

    @property
    def size(self) -> int:
        return len(self._factors)

    def constraint(self, *, least: float = -math.inf, most: float = math.inf) -> int:
        self._limits.append((least, most))
        return len(self._limits) - 1

    def column(self, cost: float, most: int, factors: Mapping[int, int]) -> int:
        """Add a column, given its factor in each constraint that it is part of."""
        self._costs.append(cost)
        self._most.append(most)
        self._constraints += factors.keys()
        self._factors += factors.values()
        self._starts.append(self.size)
        return len(self._costs) - 1

    def solve(self, nodes: int) -> tuple[Positions | None, float]:
        """The best values found in so many nodes of the search, and a bound on any cost."""
        if not self._costs:
            return np.empty(0, np.int64), 0.0
        solver = highspy.Highs()
        options = {"output_flag": False, "mip_rel_gap": 0.0, "mip_max_nodes": nodes}
        for name, value in options.items():
            solver.setOptionValue(name, value)
        unit = min(cost for cost in self._costs if cost)  # HiGHS's tolerances are absolute
        solver.passModel(self._model(unit))
        solver.run()
        info = solver.getInfo()
        if info.primal_solution_status != highspy.kSolutionStatusFeasible:
            return None, 0.0
        values = np.rint(solver.getSolution().col_value).astype(np.int64)
        if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            return values, float(values @ self._costs)
        return values, info.mip_dual_bound * unit

    def _model(self, unit: float) -> highspy.HighsLp:
        model = highspy.HighsLp()
        model.num_col_, model.num_row_ = len(self._costs), len(self._limits)
        model.col_cost_ = np.array(self._costs) / unit
        model.col_lower_, model.col_upper_ = np.zeros(len(self._most)), np.array(self._most)
        model.row_lower_, model.row_upper_ = np.array(self._limits).T
        model.integrality_ = [highspy.HighsVarType.kInteger] * len(self._costs)
        model.a_matrix_.start_ = self._starts
        model.a_matrix_.index_ = self._constraints
        model.a_matrix_.value_ = np.array(self._factors)
        return model
