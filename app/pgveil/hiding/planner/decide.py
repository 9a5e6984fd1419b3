"""From a situation to a decision, in the same way for every strategy and every kind of target.

Targets must hold in two worlds: the current release, and the merge of all copies. Where rows that
are already known break a target in the merge, the run can only add no further holder to it.
"""

import math
from dataclasses import replace
from fractions import Fraction

from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.hiding.planner.needless_victims import put_back_needless
from pgveil.hiding.planner.result import Decision, decision_of
from pgveil.hiding.planner.row_marks import (
    NEW_DELETABLE,
    NEW_PROTECTED,
    RETRACTABLE,
    RETURNING,
    Scope,
)
from pgveil.hiding.planner.working_copy import WorkingCopy
from pgveil.hiding.problem import Victims
from pgveil.hiding.strategies.registry import FEWEST, SCS, STRATEGIES, Strategy

# From the mildest means to the last resort. Retracting a row does nothing for the merge, so even
# an unpublished row of sensitivity 0 goes before a published one.
DELETION_ORDER = (
    (Scope.ALL_COPIES, NEW_DELETABLE),
    (Scope.RELEASE, RETURNING),
    (Scope.RELEASE, NEW_DELETABLE),
    (Scope.ALL_COPIES, NEW_PROTECTED),
    (Scope.RELEASE, NEW_PROTECTED),
    (Scope.RELEASE, RETRACTABLE),
)


def decide(inputs: PlannerInputs, strategy_name: str) -> Decision:
    """Choose the new victims. The same situation always gives the same decision."""
    strategy, loss_counter = STRATEGIES[strategy_name], None
    if strategy.needs_itemsets and inputs.mining:
        loss_counter = LossCounter(inputs.mining, [p.items for p in inputs.policy.patterns])
    working = _complete(inputs, strategy, loss_counter)
    bounds = working.step_bounds
    # Each step may be better than that of scs, and all of them together still worse.
    if strategy.no_worse_than_scs and len(bounds) > 1:
        working = min(working, _complete(inputs, SCS), key=lambda one: _cost(one, loss_counter))
    decision = decision_of(working)
    if not strategy.gives_lower_bound:
        return decision
    bound = _lower_bound(inputs, bounds)
    weight = float(_weight(working))
    proven = math.isclose(weight, bound)
    return replace(decision, lower_bound=weight if proven else round(bound, 6), proven=proven)


def _complete(
    inputs: PlannerInputs, strategy: Strategy, loss_counter: LossCounter | None = None
) -> WorkingCopy:
    working = WorkingCopy(inputs, loss_counter)
    _meet_targets(working, strategy)
    if (len(working.step_bounds) > 1 or strategy.no_worse_than_scs) and put_back_needless(working):
        _meet_targets(working, strategy)  # a transaction back in sight moves chance
    return working


def _meet_targets(working: WorkingCopy, strategy: Strategy) -> None:
    """Delete until every target holds. Deletions move targets, so this can take several steps.

    A strategy that finds no victim ends them, and the release then fails its recount.
    """
    while victims := _step(working, strategy):
        working.delete(victims)


def _step(working: WorkingCopy, strategy: Strategy) -> Victims | None:
    for scope, mark in DELETION_ORDER:
        if problem := working.problem(scope, mark):
            return (strategy if mark == NEW_DELETABLE else FEWEST).solve(problem)
    return None


def _weight(working: WorkingCopy) -> Fraction:
    return working.rows.victims(NEW_DELETABLE).weight(working.inputs.policy.sensitivities)


def _cost(working: WorkingCopy, counter: LossCounter | None) -> tuple[int | Fraction, ...]:
    victims = working.rows.victims()
    lost = counter.lost(victims.transactions, victims.items) if counter else 0
    return (
        len(working.rows.victims(RETRACTABLE)),
        len(working.rows.victims(NEW_PROTECTED)),
        lost,
        _weight(working),
        len(working.rows.victims(RETURNING)),
    )


def _lower_bound(inputs: PlannerInputs, step_bounds: list[float | None]) -> float:
    """What the free victims of any valid decision weigh at least.

    The first step's bound holds for all decisions only if that step was free to take any item.
    """
    relaxation = WorkingCopy(inputs).relaxation()
    if not any(quota.excess for quota in relaxation.quotas):
        return 0.0
    items_limited = any(pattern.parts() for pattern in inputs.policy.patterns)
    return (FEWEST.solve(relaxation).lower_bound if items_limited else step_bounds[0]) or 0.0
