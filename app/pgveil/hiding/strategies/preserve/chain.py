"""One chain of simulated annealing, which follows a schedule of phases."""

from dataclasses import dataclass, field

import numpy as np

from pgveil.hiding.members import Members
from pgveil.hiding.strategies.preserve.annealing import Stage, anneal
from pgveil.hiding.strategies.preserve.at_risk import AtRisk
from pgveil.hiding.strategies.preserve.damage import Costs, Damage
from pgveil.hiding.strategies.preserve.drift import expected
from pgveil.hiding.strategies.preserve.schedule import Phase, interpolate
from pgveil.hiding.strategies.preserve.state import VICTIMS, WORK, State
from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Positions

STAGE_WORK = 4_000_000  # between two updates of the temperature, the costs and their sample
MIN_STAGES, MAX_STAGES = 4, 150
# A drift spreads an itemset's cost over many levels. A night with few victims would otherwise
# search too hot to notice such small steps.
SCALE_PER_DRIFT = 10

_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True, order=True)
class Outcome:
    lost: float  # with a drift, the number of itemsets that can be expected to be lost
    weight: float
    rows: Positions = field(compare=False)


class Chain:
    def __init__(
        self,
        graph: VictimGraph,
        at_risk: AtRisk,
        members: Members,
        seed: int,
        drift: int = 0,
    ) -> None:
        self._graph, self._at_risk = graph, at_risk
        self._drift = drift
        max_slack = int(at_risk.slack.max()) + drift  # an itemset above this level is infrequent
        rows = members.each(graph.every_row)
        weights = members.weights[members.numbers[rows.items]]
        self._state = State.empty(graph, np.add.reduceat(weights / weights.max(), rows.starts[:-1]))
        self._damage = Damage.none(at_risk, (max_slack - at_risk.slack).astype(np.uint32))
        self._overshoots = np.arange(-max_slack, len(graph.transaction_starts) + drift + 1.0)
        self._losses = expected(np.where(self._overshoots > 0, 1.0, 0.0), drift)
        self._lost_anyway = self._losses[self._damage.levels]
        self._scale = max(float(graph.excess.mean()), SCALE_PER_DRIFT * drift)
        self._random = np.random.default_rng(seed)
        self._rng = self._random.integers(2**64, size=1, dtype=np.uint64)

    def adopt(self, rows: Positions) -> Outcome:
        """Make these rows the victims."""
        differs = self._state.committed.copy()
        differs[rows] ^= True
        self._anneal(np.flatnonzero(differs), Stage(self._overshoots, 0.0, 0.0, False, 0))
        return self._outcome()

    def improve(self, start: Outcome, phases: tuple[Phase, ...], work: int) -> Outcome:
        """Run the phases, each from the best outcome of the one before, and return the last."""
        for phase in phases:
            self.adopt(start.rows)
            start = self._run(phase, int(work * phase.share), start)
        return start

    def _run(self, phase: Phase, work: int, start: Outcome) -> Outcome:
        stages = min(max(work // STAGE_WORK, MIN_STAGES), MAX_STAGES)
        self._state.counts[WORK] = 0
        best = None
        for number in range(stages):
            stage = self._stage(phase, number / (stages - 1), work * (number + 1) // stages, start)
            self._sample_costs(stage.costs)
            self._anneal(_NO_ROWS, stage)
            outcome = self._outcome()
            best = min(best or outcome, outcome)
        return best or start

    def _stage(self, phase: Phase, progress: float, work: int, start: Outcome) -> Stage:
        unit = max(start.lost, 1) if phase.bulk else 1 / self._scale
        return Stage(
            expected(phase.costs(self._overshoots, progress, self._scale), self._drift),
            phase.deletion_cost / self._scale,
            interpolate(phase.temperature, progress) * unit,
            phase.bulk,
            work,
        )

    def _sample_costs(self, costs: Costs) -> None:
        """Sample the itemsets in proportion to what losing one more holder would cost."""
        levels = self._damage.levels
        slopes = costs[levels + 1] - costs[levels]
        uniform = self._random.random(len(slopes)) * np.square(slopes).sum()
        sample = np.packbits(uniform < slopes * slopes.sum(), bitorder="little")
        self._damage.cost_sample.view(np.uint8)[: len(sample)] = sample

    def _anneal(self, flips: Positions, stage: Stage) -> None:
        anneal(self._graph, self._at_risk, self._state, self._damage, self._rng, flips, stage)

    def _outcome(self) -> Outcome:
        rows = self._state.victims[: self._state.counts[VICTIMS]].astype(np.int64)
        lost = round(float((self._losses[self._damage.levels] - self._lost_anyway).sum()), 6)
        return Outcome(lost, float(self._state.weights[rows].sum()), rows)
