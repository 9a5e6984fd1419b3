"""One chain of simulated annealing, led through phases."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.strategies.preserve.annealing import Stage, anneal
from pgveil.hiding.strategies.preserve.at_risk import Stakes
from pgveil.hiding.strategies.preserve.damage import Costs, Damage
from pgveil.hiding.strategies.preserve.schedule import Phase, between
from pgveil.hiding.strategies.preserve.solution import VICTIMS, WORK, Plan
from pgveil.hiding.strategies.victim_graph import Incidence
from pgveil.mining.arrays import Positions

STAGE_WORK = 4_000_000  # between two updates of the temperature, the costs and the alarms
LEAST_STAGES, MOST_STAGES = 4, 150

_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True, order=True)
class Outcome:
    lost: int
    weight: float
    rows: Positions = field(compare=False)


class Search:
    def __init__(
        self, graph: Incidence, stakes: Stakes, weights: NDArray[np.float64], seed: int
    ) -> None:
        self._graph, self._stakes = graph, stakes
        self._brink = int(stakes.slack.max())  # the highest level of an itemset that is not lost
        self._plan = Plan.empty(graph, weights / weights[graph.items].max())
        self._damage = Damage.none(stakes, (self._brink - stakes.slack).astype(np.uint32))
        self._overshoots = np.arange(-self._brink, len(graph.transaction_starts) + 1.0)
        self._scale = float(graph.excess.mean())
        self._random = np.random.default_rng(seed)
        self._dice = self._random.integers(2**64, size=1, dtype=np.uint64)

    def adopt(self, rows: Positions) -> Outcome:
        """Make these rows the victims."""
        differs = self._plan.settled.copy()
        differs[rows] ^= True
        self._anneal(np.flatnonzero(differs), Stage(self._overshoots, 0.0, 0.0, False, 0))
        return self._outcome()

    def improve(self, start: Outcome, phases: tuple[Phase, ...], work: int) -> Outcome:
        """The best plan of the last phase. Each starts from the best of the one before."""
        for phase in phases:
            self.adopt(start.rows)
            start = self._run(phase, int(work * phase.share), start)
        return start

    def _run(self, phase: Phase, work: int, start: Outcome) -> Outcome:
        stages = min(max(work // STAGE_WORK, LEAST_STAGES), MOST_STAGES)
        self._plan.counts[WORK] = 0
        best = None
        for number in range(stages):
            stage = self._stage(phase, number / (stages - 1), work * (number + 1) // stages, start)
            self._set_alarms(stage.costs)
            self._anneal(_NO_ROWS, stage)
            outcome = self._outcome()
            best = min(best or outcome, outcome)
        return best or start

    def _stage(self, phase: Phase, progress: float, work: int, start: Outcome) -> Stage:
        unit = max(start.lost, 1) if phase.wholesale else 1 / self._scale
        return Stage(
            phase.costs(self._overshoots, progress, self._scale),
            phase.thrift / self._scale,
            between(phase.heat, progress) * unit,
            phase.wholesale,
            work,
        )

    def _set_alarms(self, costs: Costs) -> None:
        """Sample the itemsets in proportion to what one more hit would cost."""
        levels = self._damage.levels
        slopes = costs[levels + 1] - costs[levels]
        draws = self._random.random(len(slopes)) * np.square(slopes).sum()
        sample = np.packbits(draws < slopes * slopes.sum(), bitorder="little")
        self._damage.alarms.view(np.uint8)[: len(sample)] = sample

    def _anneal(self, opening: Positions, stage: Stage) -> None:
        anneal(self._graph, self._stakes, self._plan, self._damage, self._dice, opening, stage)

    def _outcome(self) -> Outcome:
        rows = self._plan.victims[: self._plan.counts[VICTIMS]].astype(np.int64)
        lost = int(np.count_nonzero(self._damage.levels > self._brink))
        return Outcome(lost, float(self._plan.weights[self._graph.items[rows]].sum()), rows)
