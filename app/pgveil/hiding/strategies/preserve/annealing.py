"""Compiled: simulated annealing at one temperature."""

import math
from typing import NamedTuple

from pgveil.hiding.strategies.preserve.at_risk import Stakes
from pgveil.hiding.strategies.preserve.compiled import Dice, entry, roll
from pgveil.hiding.strategies.preserve.damage import Costs, Damage, added_cost, assess, record
from pgveil.hiding.strategies.preserve.moves import propose
from pgveil.hiding.strategies.preserve.solution import (
    FLIPS,
    WORK,
    Plan,
    added_weight,
    drop,
    flip,
    keep,
)
from pgveil.hiding.strategies.victim_graph import Incidence
from pgveil.mining.arrays import Positions


class Stage(NamedTuple):
    costs: Costs
    weight_cost: float  # of the heaviest deletion
    temperature: float
    wholesale: bool
    work: int


@entry
def anneal(
    graph: Incidence,
    stakes: Stakes,
    plan: Plan,
    damage: Damage,
    dice: Dice,
    opening: Positions,
    stage: Stage,
) -> None:
    """Flip the rows of the opening, whatever it costs. Then move until the work is done."""
    for place in range(len(opening)):
        flip(graph, plan, opening[place])
    while plan.counts[FLIPS] or plan.counts[WORK] < stage.work:
        tolerance = math.inf
        if not plan.counts[FLIPS]:
            propose(graph, stakes, plan, damage, dice, stage.wholesale)
            tolerance = -stage.temperature * math.log((1 + roll(dice, 1 << 30)) / (1 << 30))
        changed = assess(graph, stakes, plan, damage)
        cost = added_cost(damage, changed, stage.costs)
        if cost + stage.weight_cost * added_weight(graph, plan) <= tolerance:
            record(graph, stakes, plan, damage, changed)
            keep(plan)
        else:
            drop(graph, plan)
        plan.counts[WORK] += 100
