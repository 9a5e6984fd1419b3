"""Compiled: simulated annealing at one temperature."""

import math
from typing import NamedTuple

from pgveil.hiding.arrays import Positions
from pgveil.hiding.compiled import Dice, entry, kernel, roll
from pgveil.hiding.damage import Costs, Damage, added_cost, assess, record
from pgveil.hiding.incidence import Incidence
from pgveil.hiding.moves import propose
from pgveil.hiding.plan import FLIPS, WORK, Plan, added_weight, drop, flip, keep
from pgveil.hiding.stakes import Stakes


class Stage(NamedTuple):
    costs: Costs
    weight_cost: float  # of the lightest deletion
    temperature: float
    least_move: int  # in victims put back at once
    greatest_move: int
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
            propose(graph, stakes, plan, damage, dice, _size(dice, stage))
            tolerance = -stage.temperature * math.log((1 + roll(dice, 1 << 30)) / (1 << 30))
        changed = assess(graph, stakes, plan, damage)
        cost = added_cost(damage, changed, stage.costs)
        if cost + stage.weight_cost * added_weight(graph, plan) <= tolerance:
            record(graph, stakes, plan, damage, changed)
            keep(plan)
        else:
            drop(graph, plan)
        plan.counts[WORK] += 100


@kernel
def _size(dice: Dice, stage: Stage) -> int:
    """Moves three times the size are a third as frequent, so that all sizes share the work."""
    size = stage.least_move
    while size < stage.greatest_move and roll(dice, 3) == 0:
        size *= 3
    return size
