"""Simulated annealing at one temperature, compiled with Numba."""

import math
from typing import NamedTuple

from pgveil.hiding.strategies.preserve.at_risk import AtRisk
from pgveil.hiding.strategies.preserve.compiled import Rng, entry_point, randrange
from pgveil.hiding.strategies.preserve.damage import Costs, Damage, added_cost, evaluate, record
from pgveil.hiding.strategies.preserve.moves import propose
from pgveil.hiding.strategies.preserve.state import (
    FLIPS,
    WORK,
    State,
    added_weight,
    commit,
    flip,
    roll_back,
)
from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Positions


class Stage(NamedTuple):
    costs: Costs
    deletion_cost: float  # of the heaviest deletion
    temperature: float
    bulk: bool
    work: int


@entry_point
def anneal(
    graph: VictimGraph,
    at_risk: AtRisk,
    state: State,
    damage: Damage,
    rng: Rng,
    flips: Positions,
    stage: Stage,
) -> None:
    """Delete or put back the rows in `flips` at any cost, then try moves up to `stage.work`."""
    for place in range(len(flips)):
        flip(graph, state, flips[place])
    while state.counts[FLIPS] or state.counts[WORK] < stage.work:
        tolerance = math.inf
        if not state.counts[FLIPS]:
            propose(graph, at_risk, state, damage, rng, stage.bulk)
            tolerance = -stage.temperature * math.log((1 + randrange(rng, 1 << 30)) / (1 << 30))
        changed = evaluate(graph, at_risk, state, damage)
        cost = added_cost(damage, changed, stage.costs)
        if cost + stage.deletion_cost * added_weight(state) <= tolerance:
            record(graph, at_risk, state, damage, changed)
            commit(state)
        else:
            roll_back(graph, state)
        state.counts[WORK] += 100
