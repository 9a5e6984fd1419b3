"""From a situation to a decision, in the same way for every strategy and every kind of target.

Targets must hold in two worlds: the current release, and the merge of all copies. Where rows that
are already known break a target in the merge, the run can only add no further holder to it.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from pgveil.hiding.keepable import Keepable
from pgveil.hiding.planner.inputs import Decision, Situation
from pgveil.hiding.planner.needless_victims import restore_needless
from pgveil.hiding.planner.row_marks import (
    ABSENT,
    FREE,
    HIDDEN,
    RETRACTABLE,
    RETRACTED,
    RETURNING,
    SPARED,
    UNPUBLISHED,
    Marks,
    World,
)
from pgveil.hiding.planner.working_copy import Draft
from pgveil.hiding.problem import Victims
from pgveil.hiding.strategies.registry import FEWEST, SCS, STRATEGIES, Strategy
from pgveil.mining.arrays import inverted

# From the mildest means to the last resort. Retracting a row does nothing for the merge, so even
# an unpublished row of sensitivity 0 goes before a published one.
MEANS = (
    (World.MERGED, FREE),
    (World.CURRENT, RETURNING),
    (World.CURRENT, FREE),
    (World.MERGED, SPARED),
    (World.CURRENT, SPARED),
    (World.CURRENT, RETRACTABLE),
)


def decide(situation: Situation, strategy_name: str) -> Decision:
    """Choose the new victims. The same situation always gives the same decision."""
    strategy, keepable = STRATEGIES[strategy_name], None
    if strategy.needs_itemsets and situation.worth:
        keepable = Keepable(situation.worth, [p.items for p in situation.policy.patterns])
    draft = _finished(situation, strategy, keepable)
    bounds = draft.bounds
    if (
        strategy.no_worse_than_scs and len(bounds) > 1
    ):  # the best steps need not make the best whole
        draft = min(draft, _finished(situation, SCS), key=lambda draft: _harm(draft, keepable))
    decision = _decision(draft)
    if not strategy.gives_lower_bound:
        return decision
    bound = _lower_bound(situation, bounds)
    weight = float(_weight(draft))
    proven = math.isclose(weight, bound)
    return replace(decision, lower_bound=weight if proven else round(bound, 6), proven=proven)


def _finished(situation: Situation, strategy: Strategy, keepable: Keepable | None = None) -> Draft:
    draft = Draft(situation, keepable)
    _settle(draft, strategy)
    if (len(draft.bounds) > 1 or strategy.no_worse_than_scs) and restore_needless(draft):
        _settle(draft, strategy)  # a transaction back in sight moves chance
    return draft


def _settle(draft: Draft, strategy: Strategy) -> None:
    """Delete until every target holds. Deletions move targets, so this can take several steps.

    A strategy that finds no victim ends them, and the release then fails its recount.
    """
    while victims := _step(draft, strategy):
        draft.delete(victims)


def _step(draft: Draft, strategy: Strategy) -> Victims | None:
    for world, mark in MEANS:
        if problem := draft.problem(world, mark):
            return (strategy if mark == FREE else FEWEST).solve(problem)
    return None


def _weight(draft: Draft) -> Fraction:
    return draft.rows.victims(FREE).weight(draft.situation.policy.sensitivities)


def _harm(draft: Draft, keepable: Keepable | None) -> tuple[int, int, int, Fraction, int]:
    victims = draft.rows.victims()
    lost = keepable.lost(victims.transactions, victims.items) if keepable else 0
    return (
        len(draft.rows.victims(RETRACTABLE)),
        len(draft.rows.victims(SPARED)),
        lost,
        _weight(draft),
        len(draft.rows.victims(RETURNING)),
    )


def _decision(draft: Draft) -> Decision:
    victims, census = draft.rows.victims(), draft.census
    return Decision(
        victims.transactions,
        victims.items,
        supports_before=[
            int(np.count_nonzero(marks & ABSENT == 0)) for marks in census.occurrences
        ],
        supports=[standing.support for standing in census.standings[World.CURRENT]],
        already_out=list(map(_taken_back, census.occurrences_before, census.occurrences)),
        useful_deletions=_useful_deletions(draft),
    )


def _useful_deletions(draft: Draft) -> int:
    """A victim of a pattern that has since been removed is not one of them."""
    rows, situation = draft.rows, draft.situation
    in_source = [
        holders[marks & ABSENT == 0]
        for holders, marks in zip(situation.pattern_holders, draft.census.occurrences, strict=True)
    ]
    itemsets = (pattern.items for pattern in situation.policy.patterns)
    in_occurrence, count = np.zeros(len(situation.sizes), np.bool_), 0
    for item, patterns in enumerate(inverted(itemsets, len(rows.marks))):
        deleted = rows.transactions[item][rows.marks[item] & (HIDDEN | RETRACTED) > 0]
        in_occurrence[deleted] = False
        for pattern in patterns:
            in_occurrence[in_source[pattern]] = True
        count += int(np.count_nonzero(in_occurrence[deleted]))
    return count


def _taken_back(before: Marks, after: Marks) -> int:
    published = before & (UNPUBLISHED | RETURNING | World.CURRENT.value) == 0
    return int(np.count_nonzero(after[published] & World.CURRENT.value))


def _lower_bound(situation: Situation, bounds: list[float | None]) -> float:
    """What the free victims of any valid decision weigh at least.

    The first step's bound holds for all decisions only if that step was free to take any item.
    """
    relaxation = Draft(situation).relaxation()
    if not any(demand.excess for demand in relaxation.demands):
        return 0.0
    narrowed = any(pattern.parts() for pattern in situation.policy.patterns)
    return (FEWEST.solve(relaxation).lower_bound if narrowed else bounds[0]) or 0.0
