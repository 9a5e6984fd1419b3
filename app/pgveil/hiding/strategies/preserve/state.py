"""The search's current victims. A move changes them, and is then committed or rolled back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgveil.hiding.strategies.preserve.compiled import kernel, signed
from pgveil.hiding.strategies.victim_graph import VictimGraph
from pgveil.mining.arrays import Mask, Numbers, Positions

VICTIMS, FLIPS, WORK = range(3)  # the entries of `State.counts`; work is roughly in nanoseconds


class State(NamedTuple):
    deleted: Mask  # for each row, including the move under way
    committed: Mask  # for each row, whether it was deleted before that move
    breakers: Numbers  # for each occurrence, how many of its rows are deleted
    shortfall: Numbers  # for each pattern, how many more of its occurrences must be broken
    victims: Numbers  # the committed victims, in any order
    places: Numbers  # for each of those rows, its place in `victims`
    flips: Numbers  # the rows that the move has touched
    flipped: Mask  # for each row, whether it is in `flips`
    counts: Positions
    weights: NDArray[np.float64]  # of deleting each row; the heaviest member's row is 1

    @classmethod
    def empty(cls, graph: VictimGraph, weights: NDArray[np.float64]) -> State:
        rows = len(graph.items)
        return cls(
            deleted=np.zeros(rows, np.bool_),
            committed=np.zeros(rows, np.bool_),
            breakers=np.zeros(len(graph.patterns), np.int32),
            shortfall=graph.excess.copy(),
            victims=np.zeros(rows, np.int32),
            places=np.zeros(rows, np.int32),
            flips=np.zeros(rows, np.int32),
            flipped=np.zeros(rows, np.bool_),
            counts=np.zeros(3, np.int64),
            weights=weights,
        )


@kernel
def flip(graph: VictimGraph, state: State, row: int) -> None:
    """Delete a row, or put it back."""
    if not state.flipped[row]:
        state.flipped[row] = True
        state.flips[state.counts[FLIPS]] = row
        state.counts[FLIPS] += 1
    state.deleted[row] = not state.deleted[row]
    change = 1 if state.deleted[row] else -1
    first, last = graph.row_starts[row], graph.row_starts[row + 1]
    for edge in range(first, last):
        occurrence = graph.broken_occurrences[edge]
        was_whole = state.breakers[occurrence] == 0
        state.breakers[occurrence] += change
        if was_whole or state.breakers[occurrence] == 0:
            state.shortfall[graph.patterns[occurrence]] -= change
    state.counts[WORK] += 40 + 6 * (last - first)


@kernel
def added_weight(state: State) -> float:
    total = 0.0
    for place in range(state.counts[FLIPS]):
        row = state.flips[place]
        change = signed(state.deleted[row]) - signed(state.committed[row])
        total += change * state.weights[row]
    return total


@kernel
def commit(state: State) -> None:
    for place in range(state.counts[FLIPS]):
        row = state.flips[place]
        if state.deleted[row] and not state.committed[row]:
            state.places[row] = state.counts[VICTIMS]
            state.victims[state.counts[VICTIMS]] = row
            state.counts[VICTIMS] += 1
        elif state.committed[row] and not state.deleted[row]:
            state.counts[VICTIMS] -= 1
            last = state.victims[state.counts[VICTIMS]]
            state.victims[state.places[row]] = last
            state.places[last] = state.places[row]
        state.committed[row] = state.deleted[row]
        state.flipped[row] = False
    state.counts[FLIPS] = 0


@kernel
def roll_back(graph: VictimGraph, state: State) -> None:
    for place in range(state.counts[FLIPS]):
        row = signed(state.flips[place])
        if state.deleted[row] != state.committed[row]:
            flip(graph, state, row)
        state.flipped[row] = False
    state.counts[FLIPS] = 0
