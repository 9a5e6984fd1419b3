"""Compiled: random changes to a plan that keep every pattern at its target."""

from typing import NamedTuple

from pgveil.hiding.strategies.preserve.at_risk import Stakes
from pgveil.hiding.strategies.preserve.compiled import Dice, any_of, kernel, roll, signed
from pgveil.hiding.strategies.preserve.damage import Damage, alarms_hit
from pgveil.hiding.strategies.preserve.solution import FLIPS, VICTIMS, WORK, Plan, flip
from pgveil.hiding.strategies.victim_graph import Incidence

NONE = -1
RIVALS = 16  # the most rows that compete for one repair
LOOKS = 4  # for a victim elsewhere that a new one has made needless


class Taste(NamedTuple):
    """How one move chooses its new victims."""

    favourite: int  # an item to take wherever it serves, or NONE
    ranking: int  # seeds the order of the other items; NONE for a new order each time
    rivals: int


@kernel
def propose(
    graph: Incidence, stakes: Stakes, plan: Plan, damage: Damage, dice: Dice, wholesale: bool
) -> None:
    """Put back a victim, repair the patterns, and prune.

    A wholesale move puts back all victims of the same item, in one pattern's holders or in all.
    """
    row = signed(plan.victims[roll(dice, plan.counts[VICTIMS])])
    occurrence = signed(graph.broken_occurrences[any_of(graph.row_starts, row, dice)])
    item = graph.items[row]
    favourite = graph.items[graph.breaking_rows[any_of(graph.occurrence_starts, occurrence, dice)]]
    if not wholesale:
        flip(graph, plan, row)
        taste = Taste(NONE if roll(dice, 4) else favourite, NONE, 1 + roll(dice, RIVALS))
    else:
        if roll(dice, 2):
            _put_back_of_pattern(graph, plan, graph.patterns[occurrence], item)
        else:
            _put_back_of_item(graph, plan, item)
        taste = Taste(signed(favourite), roll(dice, 1 << 30), 1)
    restored = plan.counts[FLIPS]
    # Repairs elsewhere may fail. The last pass stays in the victims' transactions, and cannot.
    passes = 2 if favourite == item or roll(dice, 4) else 1
    for left in range(passes, 0, -1):
        for place in range(restored):
            _repair(graph, stakes, plan, damage, dice, plan.flips[place], taste, left > 1)
    for place in range(restored, plan.counts[FLIPS]):
        _prune(graph, plan, dice, signed(plan.flips[place]))


@kernel
def _put_back_of_pattern(graph: Incidence, plan: Plan, pattern: int, item: int) -> None:
    first = graph.occurrence_starts[graph.pattern_starts[pattern]]
    last = graph.occurrence_starts[graph.pattern_starts[pattern + 1]]
    for link in range(first, last):
        row = signed(graph.breaking_rows[link])
        if plan.deleted[row] and graph.items[row] == item:
            flip(graph, plan, row)
    plan.counts[WORK] += 2 * (last - first)


@kernel
def _put_back_of_item(graph: Incidence, plan: Plan, item: int) -> None:
    for place in range(plan.counts[VICTIMS]):
        row = signed(plan.victims[place])
        if graph.items[row] == item:
            flip(graph, plan, row)
    plan.counts[WORK] += 2 * plan.counts[VICTIMS]


@kernel
def _repair(
    graph: Incidence,
    stakes: Stakes,
    plan: Plan,
    damage: Damage,
    dice: Dice,
    restored: int,
    taste: Taste,
    roam: bool,
) -> None:
    """For each pattern that the restored row has left short, delete the best of a few rows."""
    first, last = graph.row_starts[restored], graph.row_starts[restored + 1]
    link = any_of(graph.row_starts, signed(restored), dice)
    for _ in range(first, last):
        link = link + 1 if link + 1 < last else first
        occurrence = signed(graph.broken_occurrences[link])
        pattern = signed(graph.patterns[occurrence])
        if plan.lack[pattern] <= 0:
            continue
        holders = graph.pattern_starts[pattern + 1] - graph.pattern_starts[pattern]
        elsewhere = roam and graph.excess[pattern] < holders
        best, best_price = NONE, 0.0
        for _ in range(taste.rivals if elsewhere else min(taste.rivals, 2)):
            if elsewhere:
                occurrence = any_of(graph.pattern_starts, pattern, dice)
            plan.counts[WORK] += 8
            if plan.breakers[occurrence]:
                continue
            row = _breaker(graph, dice, occurrence, taste, restored)
            price = 0.0
            if taste.rivals > 1:
                harm = alarms_hit(graph, stakes, plan, damage, row)
                price = (harm + plan.weights[graph.items[row]] / 2) / _gain(graph, plan, row)
            if best == NONE or price < best_price:
                best, best_price = row, price
        if best != NONE:
            flip(graph, plan, best)


@kernel
def _breaker(graph: Incidence, dice: Dice, occurrence: int, taste: Taste, restored: int) -> int:
    """One of the occurrence's rows; the restored one only if there is no other."""
    best, best_merit = signed(restored), NONE
    for link in range(graph.occurrence_starts[occurrence], graph.occurrence_starts[occurrence + 1]):
        row = signed(graph.breaking_rows[link])
        if row == restored:
            continue
        if graph.items[row] == taste.favourite:
            return row
        if taste.ranking == NONE:
            merit = roll(dice, 256)
        else:
            mixed = (graph.items[row] + 77) * taste.ranking
            merit = mixed * mixed >> 24 & 255
        if merit > best_merit:
            best, best_merit = row, merit
    return best


@kernel
def _gain(graph: Incidence, plan: Plan, row: int) -> int:
    """How many of the patterns that are short would gain from deleting the row."""
    gain = 0
    first, last = graph.row_starts[row], graph.row_starts[row + 1]
    for link in range(first, last):
        occurrence = graph.broken_occurrences[link]
        gain += (plan.breakers[occurrence] == 0) & (plan.lack[graph.patterns[occurrence]] > 0)
    plan.counts[WORK] += 3 * (last - first)
    return gain


@kernel
def _prune(graph: Incidence, plan: Plan, dice: Dice, victim: int) -> None:
    """Put back what a new victim has made needless: beside it, and where a few looks find it."""
    transaction, starts = graph.transactions[victim], graph.transaction_starts
    for row in range(starts[transaction], starts[transaction + 1]):
        if plan.deleted[row] and row != victim:
            _put_back_if_needless(graph, plan, row)
    starts = graph.occurrence_starts
    for link in range(graph.row_starts[victim], graph.row_starts[victim + 1]):
        pattern = signed(graph.patterns[graph.broken_occurrences[link]])
        for _ in range(LOOKS):
            if plan.lack[pattern] >= 0:
                break
            occurrence = any_of(graph.pattern_starts, pattern, dice)
            plan.counts[WORK] += 25
            for other in range(starts[occurrence], starts[occurrence + 1]):
                row = signed(graph.breaking_rows[other])
                if plan.deleted[row] and row != victim:
                    _put_back_if_needless(graph, plan, row)


@kernel
def _put_back_if_needless(graph: Incidence, plan: Plan, row: int) -> None:
    for link in range(graph.row_starts[row], graph.row_starts[row + 1]):
        occurrence = graph.broken_occurrences[link]
        plan.counts[WORK] += 4
        if plan.breakers[occurrence] == 1 and plan.lack[graph.patterns[occurrence]] >= 0:
            return
    flip(graph, plan, row)
