"""From a strategy's decision to one in which no pattern with a chance target stands out."""

from dataclasses import replace

import numpy as np

from pgveil.hiding.chance.blend import Blender
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.chance.rows import Rows
from pgveil.hiding.chance.shortfalls import shortfalls
from pgveil.hiding.planner.decide import top_up
from pgveil.hiding.planner.inputs import PlannerInputs, ScopeCounts
from pgveil.hiding.planner.result import Decision
from pgveil.hiding.victims import Victims
from pgveil.mining.arrays import Integers, in_all, places_of


def settle(inputs: PlannerInputs, chance: ChanceInputs, first: Decision) -> Decision:
    """The planner has the last word, so every target holds exactly."""
    blender = Blender(inputs, chance, first.by_basket(chance.transactions))
    rows = blender.rows
    blender.run()
    decision = first
    while changed := rows.changed_items():
        settled = _complete(inputs, chance, rows)
        if not (harmed := _harmed_items(inputs, first, settled)):
            decision = settled
            break
        rows.undo(harmed & changed or changed)
    rows.delete(decision.by_basket(chance.transactions))
    found = (one for pattern in blender.splits for one in shortfalls(blender, pattern))
    return replace(decision, shortfalls=tuple(found))


def _complete(inputs: PlannerInputs, chance: ChanceInputs, rows: Rows) -> Decision:
    victims = rows.victims()
    ranks = places_of(chance.transactions, len(chance.source))[victims.transactions]
    inside = Victims(ranks[ranks >= 0], victims.items[ranks >= 0])
    elsewhere = Victims(victims.transactions[ranks < 0], victims.items[ranks < 0])
    decision = top_up(_without(inputs, rows, elsewhere), inside)
    deletions = decision.deletions + len(chance.members.rows(elsewhere))
    return replace(decision, elsewhere=elsewhere, deletions=deletions)


def _harmed_items(inputs: PlannerInputs, first: Decision, settled: Decision) -> set[int]:
    """The items of patterns that now need a published or protected row to go, or miss a target.

    Deleting an item where a pattern is not raises that pattern's lift and confidence.
    """
    policy = inputs.policy
    before, after = (_protected_victims(inputs, decision) for decision in (first, settled))
    newly_missed = set(settled.missed).difference(first.missed)
    protected = set(np.flatnonzero(after > before).tolist())
    return {
        item
        for number, pattern in enumerate(policy.patterns)
        if settled.already_out[number] > first.already_out[number]
        or settled.excess[number] > first.excess[number]
        or number in newly_missed
        or protected.intersection(pattern.items)
        for item in pattern.items
    }


def _protected_victims(inputs: PlannerInputs, decision: Decision) -> Integers:
    """For each item, how many."""
    rows = inputs.members.each(decision.victims)
    items = decision.items.repeat(rows.sizes)[inputs.members.protected[rows.items]]
    return np.bincount(items, minlength=len(inputs.policy.items))


def _without(inputs: PlannerInputs, rows: Rows, victims: Victims) -> PlannerInputs:
    """The victims are in new transactions that hold no pattern, and they empty none."""
    gone, losses = victims.by_item(), {}
    for part in inputs.release.supports:
        if hit := [gone[item] for item in part if item in gone]:
            changed = np.unique(np.concatenate(hit))
            losses[part] = len(in_all([changed, *(rows.holders[item] for item in part)]))

    def less(scope: ScopeCounts) -> ScopeCounts:
        supports = {part: count - losses.get(part, 0) for part, count in scope.supports.items()}
        return replace(scope, supports=supports)

    return replace(inputs, release=less(inputs.release), all_copies=less(inputs.all_copies))
