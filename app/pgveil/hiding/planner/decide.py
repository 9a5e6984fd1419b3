"""The planner's entry point. It calls a strategy until every target is met.

Targets must hold in the next release, and in all copies ever published taken together. If old
copies already miss a target, the run can only avoid adding another holder to them.
"""

import math
from dataclasses import replace
from fractions import Fraction

from pgveil.hiding.keepable import LossCounter
from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.hiding.planner.marks import (
    DELETABLE,
    PROTECTED,
    PROTECTED_PUBLISHED,
    PUBLISHED,
    RETRACTABLE,
    RETURNING,
    Scope,
)
from pgveil.hiding.planner.needless_victims import put_back_needless
from pgveil.hiding.planner.result import Decision, decision_of
from pgveil.hiding.planner.working_copy import WorkingCopy
from pgveil.hiding.strategies.registry import FEWEST, SCS, STRATEGIES, Strategy
from pgveil.hiding.victims import Victims

# Each step takes the first of these that can help. Retracting a published row does not remove it
# from old copies, so even an unpublished row of sensitivity 0 is deleted first.
DELETION_ORDER = (
    (Scope.ALL_COPIES, DELETABLE),
    (Scope.RELEASE, RETURNING),
    (Scope.RELEASE, DELETABLE),
    (Scope.ALL_COPIES, PROTECTED),
    (Scope.RELEASE, PROTECTED),
    (Scope.RELEASE, RETRACTABLE),
    (Scope.RELEASE, PROTECTED_PUBLISHED),
)
PUT_BACK_ROUNDS = 4


def decide(inputs: PlannerInputs, strategy_name: str) -> Decision:
    """Choose the new victims. The same inputs always give the same decision."""
    strategy, counter = STRATEGIES[strategy_name], None
    if strategy.needs_itemsets and inputs.mining:
        patterns = [pattern.items for pattern in inputs.policy.patterns]
        counter = LossCounter(inputs.mining, patterns, inputs.mining.transactions)
    working = _complete(inputs, strategy, counter)
    bounds = working.step_bounds
    # A strategy can match scs in every step and still do worse in total.
    if strategy.no_worse_than_scs and len(bounds) > 1:
        working = min(working, _complete(inputs, SCS, None), key=lambda one: _cost(one, counter))
    decision = decision_of(working)
    if not strategy.gives_lower_bound:
        return decision
    bound = _lower_bound(inputs, bounds)
    weight = float(_weight(working))
    proven = math.isclose(weight, bound)
    return replace(decision, lower_bound=weight if proven else round(bound, 6), proven=proven)


def top_up(inputs: PlannerInputs, victims: Victims) -> Decision:
    """Take these victims, and add any that the targets still need."""
    working = WorkingCopy(inputs)
    working.delete(victims)
    _meet_targets(working, SCS)
    return decision_of(working)


def _complete(
    inputs: PlannerInputs, strategy: Strategy, counter: LossCounter | None
) -> WorkingCopy:
    working = WorkingCopy(inputs, counter)
    _meet_targets(working, strategy)
    # A row that is put back can make room for one that was tried before it. For rows that had been
    # published, it is worth looking again.
    rounds = PUT_BACK_ROUNDS if len(working.rows.victims(PUBLISHED | RETURNING)) else 1
    tangled = len(working.step_bounds) > 1 or any(inputs.members.overlapping)
    if rounds > 1 or tangled or strategy.no_worse_than_scs:
        for _ in range(rounds):
            if not put_back_needless(working):
                break
            _meet_targets(working, strategy)  # refilling an emptied transaction changes every lift
    return working


def _meet_targets(working: WorkingCopy, strategy: Strategy) -> None:
    """Delete until every target is met. This can take several steps, since deletions move targets.

    If the strategy finds no victim, this stops early and the release will fail its recount.
    """
    while victims := _step(working, strategy):
        working.delete(victims)


def _step(working: WorkingCopy, strategy: Strategy) -> Victims | None:
    for scope, mark in DELETION_ORDER:
        if problem := working.problem(scope, mark):
            return (strategy if mark == DELETABLE else FEWEST).solve(problem)
    return None


def _weight(working: WorkingCopy) -> Fraction:
    return working.inputs.members.weight(working.rows.victims(DELETABLE))


def _cost(working: WorkingCopy, counter: LossCounter | None) -> tuple[int | Fraction, ...]:
    victims = working.rows.victims()
    lost = len(counter.lost(victims.transactions, victims.items)) if counter else 0
    retracted, protected, still_out = (
        len(working.rows.victims(mark)) for mark in (PUBLISHED, PROTECTED, RETURNING)
    )
    return retracted, protected, lost, _weight(working), still_out


def _lower_bound(inputs: PlannerInputs, step_bounds: list[float | None]) -> float:
    """The least that the DELETABLE victims of any valid decision can weigh.

    The first step's bound will do, unless a confidence or chance target limited its choice of
    items.
    """
    relaxation = WorkingCopy(inputs).relaxation()
    if not any(quota.excess for quota in relaxation.quotas):
        return 0.0
    items_limited = any(pattern.parts() for pattern in inputs.policy.patterns)
    return (FEWEST.solve(relaxation).lower_bound if items_limited else step_bounds[0]) or 0.0
