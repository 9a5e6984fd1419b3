"""Compiled: a set of victims that a move changes, and that then keeps or drops the change."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.strategies.preserve.compiled import kernel, signed
from pgveil.hiding.strategies.victim_graph import Incidence
from pgveil.mining.arrays import Mask, Numbers, Positions

VICTIMS, FLIPS, WORK = range(3)  # the entries of `Plan.counts`; work is roughly in nanoseconds


class Plan(NamedTuple):
    deleted: Mask  # for each row, with the move under way
    settled: Mask  # for each row, without it
    breakers: Numbers  # for each occurrence, how many of its rows are deleted
    lack: Numbers  # for each pattern, how many more of its occurrences must be broken
    victims: Numbers  # the settled victims, in any order
    places: Numbers  # for each of those rows, its place in `victims`
    flips: Numbers  # the rows that the move has touched
    flipped: Mask  # for each row, whether it is in `flips`
    counts: Positions
    weights: NDArray[np.float64]  # of a deletion of each item; the heaviest is 1

    @classmethod
    def empty(cls, graph: Incidence, weights: NDArray[np.float64]) -> "Plan":
        rows = len(graph.items)
        return cls(
            deleted=np.zeros(rows, np.bool_),
            settled=np.zeros(rows, np.bool_),
            breakers=np.zeros(len(graph.patterns), np.int32),
            lack=graph.excess.copy(),
            victims=np.zeros(rows, np.int32),
            places=np.zeros(rows, np.int32),
            flips=np.zeros(rows, np.int32),
            flipped=np.zeros(rows, np.bool_),
            counts=np.zeros(3, np.int64),
            weights=weights,
        )


@kernel
def flip(graph: Incidence, plan: Plan, row: int) -> None:
    """Delete a row, or put it back."""
    if not plan.flipped[row]:
        plan.flipped[row] = True
        plan.flips[plan.counts[FLIPS]] = row
        plan.counts[FLIPS] += 1
    plan.deleted[row] = not plan.deleted[row]
    change = 1 if plan.deleted[row] else -1
    first, last = graph.row_starts[row], graph.row_starts[row + 1]
    for link in range(first, last):
        occurrence = graph.broken_occurrences[link]
        was_whole = plan.breakers[occurrence] == 0
        plan.breakers[occurrence] += change
        if was_whole or plan.breakers[occurrence] == 0:
            plan.lack[graph.patterns[occurrence]] -= change
    plan.counts[WORK] += 40 + 6 * (last - first)


@kernel
def added_weight(graph: Incidence, plan: Plan) -> float:
    total = 0.0
    for place in range(plan.counts[FLIPS]):
        row = plan.flips[place]
        change = signed(plan.deleted[row]) - signed(plan.settled[row])
        total += change * plan.weights[graph.items[row]]
    return total


@kernel
def keep(plan: Plan) -> None:
    for place in range(plan.counts[FLIPS]):
        row = plan.flips[place]
        if plan.deleted[row] and not plan.settled[row]:
            plan.places[row] = plan.counts[VICTIMS]
            plan.victims[plan.counts[VICTIMS]] = row
            plan.counts[VICTIMS] += 1
        elif plan.settled[row] and not plan.deleted[row]:
            plan.counts[VICTIMS] -= 1
            last = plan.victims[plan.counts[VICTIMS]]
            plan.victims[plan.places[row]] = last
            plan.places[last] = plan.places[row]
        plan.settled[row] = plan.deleted[row]
        plan.flipped[row] = False
    plan.counts[FLIPS] = 0


@kernel
def drop(graph: Incidence, plan: Plan) -> None:
    for place in range(plan.counts[FLIPS]):
        row = signed(plan.flips[place])
        if plan.deleted[row] != plan.settled[row]:
            flip(graph, plan, row)
        plan.flipped[row] = False
    plan.counts[FLIPS] = 0
