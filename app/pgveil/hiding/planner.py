"""From a situation to a decision, in the same way for every strategy and every kind of target.

Targets must hold in two worlds: the current release, and the merge of all copies. Where rows that
are already known break a target in the merge, the run can only add no further holder to it.
"""

import math
from dataclasses import replace

import numpy as np

from pgveil.hiding.draft import Draft
from pgveil.hiding.problem import Strategy, Victims
from pgveil.hiding.restoring import restore_needless
from pgveil.hiding.rows import FREE, RETRACTABLE, SPARED, UNPUBLISHED, Marks, World
from pgveil.hiding.situation import Decision, Situation
from pgveil.hiding.strategies import STRATEGIES, fewest

PATIENCE = 60  # steps after which a pattern that is still over its target has stalled

# From the mildest means to the last resort. Retracting a row does nothing for the merge, so even
# an unpublished row of sensitivity 0 goes before a published one.
MEANS = (
    (World.MERGED, FREE),
    (World.CURRENT, FREE),
    (World.MERGED, SPARED),
    (World.CURRENT, SPARED),
    (World.CURRENT, RETRACTABLE),
)


def decide(situation: Situation, strategy: str) -> Decision:
    """Choose the new victims. The same situation always gives the same decision."""
    draft = Draft(situation)
    before = draft.census.occurrences
    bounds = _settle(draft, STRATEGIES[strategy])
    if len(bounds) > 1:
        restore_needless(draft)
        _settle(draft, STRATEGIES[strategy])  # a transaction back in sight moves chance
    victims = draft.rows.victims()
    decision = Decision(
        victims.transactions,
        victims.items,
        supports=[standing.support for standing in draft.census.standings[World.CURRENT]],
        already_out=list(map(_taken_back, before, draft.census.occurrences)),
        left_alone=[pattern not in draft.treated for pattern in range(len(before))],
    )
    if strategy != "fewest":
        return decision
    bound = _lower_bound(situation, bounds)
    weight = float(draft.rows.victims(FREE).weight(situation.policy.sensitivities))
    return replace(decision, lower_bound=bound, proven=math.isclose(weight, bound))


def _settle(draft: Draft, strategy: Strategy) -> list[float | None]:
    """Delete until every target holds, and give the lower bound that came with each step.

    Deletions move targets, so this can take several steps. A strategy that finds no victim ends
    them, and the release then fails its recount.
    """
    bounds: list[float | None] = []
    while victims := _step(draft, strategy):
        draft.delete(victims)
        bounds.append(victims.lower_bound)
        draft.stalled = len(bounds) >= PATIENCE
    return bounds


def _step(draft: Draft, strategy: Strategy) -> Victims | None:
    for world, mark in MEANS:
        if problem := draft.problem(world, mark):
            return strategy(problem) if mark == FREE else fewest(problem)
    return None


def _taken_back(before: Marks, after: Marks) -> int:
    published = before & (UNPUBLISHED | World.CURRENT.value) == 0
    return int(np.count_nonzero(after[published] & World.CURRENT.value))


def _lower_bound(situation: Situation, bounds: list[float | None]) -> float:
    """What the free victims of any valid decision weigh at least.

    The first step's bound holds for all decisions only if that step was free to take any item.
    """
    relaxation = Draft(situation).relaxation()
    if not any(demand.excess for demand in relaxation.demands):
        return 0.0
    narrowed = any(pattern.parts() for pattern in situation.policy.patterns)
    return (fewest(relaxation).lower_bound if narrowed else bounds[0]) or 0.0
