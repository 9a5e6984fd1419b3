"""The linear program that chooses which of an item's rows stay."""

from collections.abc import Sequence
from dataclasses import dataclass

import highspy
import numpy as np

from pgveil.hiding.chance.contrast import Contrast
from pgveil.mining.arrays import Integers, Mask, offsets, places_of
from pgveil.mining.cuts import Floats

MOST_VARIABLES = 3_000  # in one call of the solver
# A limit may be missed where meeting it would cost more than this share of the item's free rows for
# each standard deviation.
DEAREST_SHARE = 0.5
DIVES = 4  # times that the rows which would partly stay are deleted, and the rest solved again

_ROUNDING = 1e-6


@dataclass(frozen=True)
class _Constraints:
    """Each variable is in one constraint of each contrast, or in none (-1)."""

    places: Integers  # variables by contrasts
    values: Floats  # variables by contrasts
    lower: Floats
    upper: Floats
    penalties: Floats  # for missing a limit by 1

    def sums(self, variables: Integers) -> Floats:
        places, values = self.places[variables].ravel(), self.values[variables].ravel()
        return np.bincount(places + 1, values, len(self.lower) + 1)[1:].astype(np.float64)


def choose_kept(contrasts: Sequence[Contrast], kept: Mask, free: Mask, worth: Floats) -> Mask:
    """Keep the free rows of the greatest worth that the contrasts' limits allow.

    With many rows, a sample gives a price for each limit. Rows whose worth is far above or below
    their price are settled by it, and the solver chooses among the rest.
    """
    constraints, worth = _constraints(contrasts, kept, free), worth[free]
    stays, undecided = np.zeros(len(worth), np.bool_), np.arange(len(worth))
    if len(worth) > MOST_VARIABLES:
        sample = np.linspace(0, len(worth) - 1, 2 * MOST_VARIABLES).astype(np.int64)
        sample, none = np.unique(sample), np.zeros(len(constraints.lower))
        # The sample keeps each sum as it now stands, so that its own noise is not priced.
        share, now = len(sample) / len(worth), np.flatnonzero(kept[free])
        shift = constraints.sums(np.intersect1d(now, sample)) - share * constraints.sums(now)
        _, prices = _solve(constraints, worth, sample, none - shift / share, share)
        gains = worth + (np.append(prices, 0)[constraints.places] * constraints.values).sum(axis=1)
        undecided = np.sort(np.argsort(np.abs(gains), kind="stable")[:MOST_VARIABLES])
        stays = gains > 0
        stays[undecided] = False
    shares, _ = _solve(constraints, worth, undecided, constraints.sums(np.flatnonzero(stays)), 1)
    stays[undecided] = shares > 1 - _ROUNDING
    chosen = kept.copy()
    chosen[free] = stays
    return chosen


def _constraints(contrasts: Sequence[Contrast], kept: Mask, free: Mask) -> _Constraints:
    places, limits, count = [], [], 0
    for one in contrasts:
        lower, upper = one.bounds(kept, free)
        least, most = (one.sums(free & (one.values * sign > 0)) for sign in (-1, 1))
        binding = np.flatnonzero((least < lower) | (most > upper))
        own = places_of(binding, len(one.sizes))[one.cuts[free]]
        places.append(np.where(own < 0, -1, own + count))
        penalties = 4 + DEAREST_SHARE * np.count_nonzero(free) / one.noise(kept).clip(0.5)
        limits.append(
            np.stack([lower, upper, penalties * (1 if one.most is None else 100)])[:, binding]
        )
        count += len(binding)
    values = np.column_stack([one.values[free] for one in contrasts])
    return _Constraints(np.column_stack(places), values, *np.hstack(limits))


def _solve(
    constraints: _Constraints, worth: Floats, variables: Integers, settled: Floats, scale: float
) -> tuple[Floats, Floats]:
    """How much of each row stays, and each constraint's price. Two more variables soften each."""
    places, values = constraints.places[variables], constraints.values[variables]
    used, count = (places >= 0) & (np.abs(values) > 1e-8), len(constraints.lower)
    solver, none = highspy.Highs(), np.empty(0, np.int32)
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    limits = ((bound - settled) * scale for bound in (constraints.lower, constraints.upper))
    solver.addRows(count, *limits, 0, none, none, none)
    costs = np.concatenate([-worth[variables], np.tile(constraints.penalties, 2)])
    most = np.concatenate([np.ones(len(variables)), np.full(2 * count, np.inf)])
    starts = offsets(np.append(used.sum(axis=1), np.ones(2 * count, int)))
    rows = np.append(places[used], np.tile(np.arange(count), 2))
    entries = np.append(values[used], np.repeat([1.0, -1.0], count))
    solver.addCols(len(costs), costs, np.zeros(len(costs)), most, len(rows), starts, rows, entries)
    dives = DIVES if scale == 1 else 0
    for _ in range(1 + dives):
        solver.run()
        solution = solver.getSolution()
        shares = np.array(solution.col_value)[: len(variables)]
        partly = np.flatnonzero((shares > _ROUNDING) & (shares < 1 - _ROUNDING)).astype(np.int32)
        if not len(partly):
            break
        solver.changeColsBounds(len(partly), partly, *np.zeros((2, len(partly))))
    return shares, np.array(solution.row_dual)
