"""Random changes to the victims that keep every quota met, compiled with Numba."""

from typing import NamedTuple

from pgveil.hiding.strategies.preserve.at_risk import AtRisk
from pgveil.hiding.strategies.preserve.compiled import Rng, kernel, random_in_run, randrange, signed
from pgveil.hiding.strategies.preserve.damage import Damage, estimated_harm
from pgveil.hiding.strategies.preserve.state import FLIPS, VICTIMS, WORK, State, flip
from pgveil.hiding.strategies.victim_graph import VictimGraph

NONE = -1
MAX_SAMPLES = 16  # the most rows that compete for one repair
PRUNE_SAMPLES = 4  # occurrences in which to look for a victim that has become needless


class Bias(NamedTuple):
    """How one move chooses its new victims."""

    favourite: int  # an item to delete wherever the occurrence has it, or NONE
    ranking: int  # seeds the order of the other items; NONE for a new order each time
    samples: int


@kernel
def propose(
    graph: VictimGraph, at_risk: AtRisk, state: State, damage: Damage, rng: Rng, bulk: bool
) -> None:
    """Put back a victim, delete other rows until the quotas are met, and drop needless victims.

    A bulk move puts back all victims of the same item, in one pattern's holders or in all.
    """
    row = signed(state.victims[randrange(rng, state.counts[VICTIMS])])
    occurrence = signed(graph.broken_occurrences[random_in_run(graph.row_starts, row, rng)])
    item = graph.items[row]
    other = graph.breaking_rows[random_in_run(graph.occurrence_starts, occurrence, rng)]
    favourite = graph.items[other]
    if not bulk:
        flip(graph, state, row)
        bias = Bias(NONE if randrange(rng, 4) else favourite, NONE, 1 + randrange(rng, MAX_SAMPLES))
    else:
        if randrange(rng, 2):
            _put_back_of_pattern(graph, state, graph.patterns[occurrence], item)
        else:
            _put_back_of_item(graph, state, item)
        bias = Bias(signed(favourite), randrange(rng, 1 << 30), 1)
    restored = state.counts[FLIPS]
    # A repair in other transactions may fail, so the last pass stays in those of the restored rows.
    passes = 2 if favourite == item or randrange(rng, 4) else 1
    for left in range(passes, 0, -1):
        for place in range(restored):
            _repair(graph, at_risk, state, damage, rng, state.flips[place], bias, left > 1)
    for place in range(restored, state.counts[FLIPS]):
        _prune(graph, state, rng, signed(state.flips[place]))


@kernel
def _put_back_of_pattern(graph: VictimGraph, state: State, pattern: int, item: int) -> None:
    first = graph.occurrence_starts[graph.pattern_starts[pattern]]
    last = graph.occurrence_starts[graph.pattern_starts[pattern + 1]]
    for edge in range(first, last):
        row = signed(graph.breaking_rows[edge])
        if state.deleted[row] and graph.items[row] == item:
            flip(graph, state, row)
    state.counts[WORK] += 2 * (last - first)


@kernel
def _put_back_of_item(graph: VictimGraph, state: State, item: int) -> None:
    for place in range(state.counts[VICTIMS]):
        row = signed(state.victims[place])
        if graph.items[row] == item:
            flip(graph, state, row)
    state.counts[WORK] += 2 * state.counts[VICTIMS]


@kernel
def _repair(
    graph: VictimGraph,
    at_risk: AtRisk,
    state: State,
    damage: Damage,
    rng: Rng,
    restored: int,
    bias: Bias,
    anywhere: bool,
) -> None:
    """For each quota that the restored row has left unmet, delete the best of a few rows."""
    first, last = graph.row_starts[restored], graph.row_starts[restored + 1]
    edge = random_in_run(graph.row_starts, signed(restored), rng)
    for _ in range(first, last):
        edge = edge + 1 if edge + 1 < last else first
        occurrence = signed(graph.broken_occurrences[edge])
        pattern = signed(graph.patterns[occurrence])
        if state.shortfall[pattern] <= 0:
            continue
        holders = graph.pattern_starts[pattern + 1] - graph.pattern_starts[pattern]
        elsewhere = anywhere and graph.excess[pattern] < holders
        best, best_price = NONE, 0.0
        for _ in range(bias.samples if elsewhere else min(bias.samples, 2)):
            if elsewhere:
                occurrence = random_in_run(graph.pattern_starts, pattern, rng)
            state.counts[WORK] += 8
            if state.breakers[occurrence]:
                continue
            row = _pick_row(graph, rng, occurrence, bias, restored)
            price = 0.0
            if bias.samples > 1:
                harm = estimated_harm(graph, at_risk, state, damage, row)
                price = (harm + state.weights[row] / 2) / _gain(graph, state, row)
            if best == NONE or price < best_price:
                best, best_price = row, price
        if best != NONE:
            flip(graph, state, best)


@kernel
def _pick_row(graph: VictimGraph, rng: Rng, occurrence: int, bias: Bias, restored: int) -> int:
    """One of the occurrence's rows; the restored one only if there is no other."""
    best, best_priority = signed(restored), NONE
    for edge in range(graph.occurrence_starts[occurrence], graph.occurrence_starts[occurrence + 1]):
        row = signed(graph.breaking_rows[edge])
        if row == restored:
            continue
        if graph.items[row] == bias.favourite:
            return row
        if bias.ranking == NONE:
            priority = randrange(rng, 256)
        else:
            mixed = (graph.items[row] + 77) * bias.ranking
            priority = mixed * mixed >> 24 & 255
        if priority > best_priority:
            best, best_priority = row, priority
    return best


@kernel
def _gain(graph: VictimGraph, state: State, row: int) -> int:
    """How many unmet quotas deleting the row would help."""
    gain = 0
    first, last = graph.row_starts[row], graph.row_starts[row + 1]
    for edge in range(first, last):
        occurrence = graph.broken_occurrences[edge]
        unmet = state.shortfall[graph.patterns[occurrence]] > 0
        gain += (state.breakers[occurrence] == 0) & unmet
    state.counts[WORK] += 3 * (last - first)
    return gain


@kernel
def _prune(graph: VictimGraph, state: State, rng: Rng, victim: int) -> None:
    """Put back victims that a new one has made needless, in its transaction and a few others."""
    transaction, starts = graph.transactions[victim], graph.transaction_starts
    for row in range(starts[transaction], starts[transaction + 1]):
        if state.deleted[row] and row != victim:
            _put_back_if_needless(graph, state, row)
    starts = graph.occurrence_starts
    for edge in range(graph.row_starts[victim], graph.row_starts[victim + 1]):
        pattern = signed(graph.patterns[graph.broken_occurrences[edge]])
        for _ in range(PRUNE_SAMPLES):
            if state.shortfall[pattern] >= 0:
                break
            occurrence = random_in_run(graph.pattern_starts, pattern, rng)
            state.counts[WORK] += 25
            for other in range(starts[occurrence], starts[occurrence + 1]):
                row = signed(graph.breaking_rows[other])
                if state.deleted[row] and row != victim:
                    _put_back_if_needless(graph, state, row)


@kernel
def _put_back_if_needless(graph: VictimGraph, state: State, row: int) -> None:
    for edge in range(graph.row_starts[row], graph.row_starts[row + 1]):
        occurrence = graph.broken_occurrences[edge]
        state.counts[WORK] += 4
        if state.breakers[occurrence] == 1 and state.shortfall[graph.patterns[occurrence]] >= 0:
            return
    flip(graph, state, row)
