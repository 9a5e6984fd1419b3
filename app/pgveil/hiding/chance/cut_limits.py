"""The limits that keep a pattern at chance, overall and in every cut."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from pgveil.hiding.chance.contrast import BAND, Contrast
from pgveil.hiding.chance.rows import KEPT, Rows, Split
from pgveil.mining.arrays import Integers, Mask, Numbers, in_all
from pgveil.mining.cuts import Dimension, by_key_order
from pgveil.policy import Itemset

# These are in standard deviations.
RAISED = 1.3  # a cut that is this high in the source, and still is, gets a random value of its own
RELATED = 2.75  # a pattern that is this high in some cut is hidden, whatever its overall lift
RELATED_TONIGHT = 2.0
OWN_HOLE = -4.0  # a hole of this depth in the source is no mark of ours, and is not filled

WHOLE = "the whole release"
FEW_ROWS = 2.5  # so many occurrences over chance say nothing, however small the cut


class CutLimits:
    """The first dimension has one cut, with all transactions.

    With a sample there are no cuts by the key's order, since a transaction's place in that order is
    unknown. Such a cut spans several nights, and each night is limited by itself.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows, inputs = rows, rows.inputs
        places = np.cumsum(rows.baskets.is_visible, dtype=np.int32).clip(1) - 1
        in_order = [] if inputs.unsampled else by_key_order(max(rows.baskets.transactions, 1))
        self.dimensions = [
            Dimension(WHOLE, np.zeros(len(places), np.int32), [""]),
            *inputs.dimensions,
            *(replace(one, cuts=one.cuts[places]) for one in in_order),
        ]
        self._related = [RELATED] * (len(self.dimensions) - 1)
        if inputs.is_new.any() and not inputs.is_new.all():
            self.dimensions.append(Dimension("night", inputs.is_new.astype(np.int32), ["", ""]))
            self._related.append(RELATED_TONIGHT)
        self._sizes = [rows.sizes_of(one.cuts, len(one.labels)) for one in self.dimensions]
        self._unsampled: dict[Itemset, list[Integers]] = {}

    def is_related(self, split: Split) -> bool:
        """Whether the source shows the items together, overall or in some cut."""
        whole, *divided = self._in_source(split)
        if whole.values.sum() > 0:
            return True
        if self._rows.inputs.unsampled:  # an excess that no sample shows can add up over the nights
            divided += self._in_source(split, with_outside=True)[1:]
        return any(
            ((one.deviations() > limit) & (one.sums() + one.outside.sums > FEW_ROWS)).any()
            for one, limit in zip(divided, cycle(self._related), strict=False)
        )

    def unlimited(self, split: Split) -> list[Contrast]:
        """A contrast for each dimension."""
        return self._between(self._rows.holders[split.item], self._rows.showing(split.rest), split)

    def contrasts(self, split: Split, random: np.random.Generator) -> list[Contrast]:
        """The first has no upper limit, which is for `overall` to give."""
        rows = self._rows
        limited: list[Contrast] = []
        one, *rest = (rows.holders[i][rows.first[i] == KEPT] for i in (split.item, *split.rest))
        stages = (
            self._in_source(split),
            self._between(one, in_all(rest), split),
            self.unlimited(split),
        )
        for source, after_strategy, now in zip(*stages, strict=True):
            count, was, noise = len(now.sizes), source.deviations(), after_strategy.noise()
            high = np.where(was > RAISED, RAISED, random.uniform(*BAND, count))
            high = np.maximum(high, FEW_ROWS / noise)
            # A small cut could only get below chance by keeping rows that should go.
            own = random.normal(size=count).clip((1 - noise).clip(-2, 0) / 2, RAISED)
            high = np.where((was > RAISED) & (after_strategy.deviations() > high), own, high)
            low = np.where(was < OWN_HOLE, -np.inf, -random.uniform(*BAND, count))
            limited.append(now.within(low, high if limited else np.inf))
        return limited

    def _in_source(self, split: Split, *, with_outside: bool = False) -> list[Contrast]:
        holders = self._rows.in_source
        others = in_all(holders[item] for item in split.rest)
        return self._between(holders[split.item], others, split if with_outside else None)

    def _between(
        self, holders: Numbers, others: Numbers, split: Split | None = None
    ) -> list[Contrast]:
        """With the split, the transactions outside a sample count too."""
        by_dimension = list(zip(self.dimensions, self._sizes, strict=True))
        found = []
        if split and self._rows.inputs.unsampled:
            itemsets = (), (split.item,), split.rest, tuple(sorted((split.item, *split.rest)))
            counts = zip(by_dimension, *map(self._outside_sample, itemsets), strict=False)
            found = [
                Contrast.between(holders, others, one.cuts, sizes + total, (ones, rests, both))
                for (one, sizes), total, ones, rests, both in counts
            ]
        rest = by_dimension[len(found) :]
        return found + [Contrast.between(holders, others, one.cuts, sizes) for one, sizes in rest]

    def _outside_sample(self, items: Itemset) -> list[Integers]:
        """In each cut of each dimension but the night."""
        rows, unsampled = self._rows, self._rows.inputs.unsampled
        if unsampled and items not in self._unsampled:
            visible = np.flatnonzero(rows.inputs.sizes).astype(np.int32)
            holders = in_all([visible, *(rows.holders[item] for item in items)])
            holders = holders[unsampled.is_counted[holders]]
            self._unsampled[items] = [
                (published[items] - np.bincount(one.cuts[holders], minlength=len(one.labels))).clip(
                    0
                )
                for one, published in zip(self.dimensions, unsampled.published, strict=False)
            ]
        return self._unsampled[items]


def overall(whole: Contrast, margin: float, kept: Mask) -> list[Contrast]:
    """Limits that keep the lift `margin` deviations below 1, and cap the support to match."""
    holds = (whole.values > 0).astype(np.float64)
    expected, noise = float(whole.expected(kept)[0]), float(whole.noise(kept)[0])
    allowed = max(0.0, expected - margin * noise * (whole.deviations()[0] > 0))
    values = holds - (holds - whole.values) * allowed / max(expected, 1e-9)
    held = whole.outside.sums + whole.outside.expected
    sums = held - whole.outside.expected * allowed / max(expected, 1e-9)
    return [
        replace(whole, values=values, most=0, outside=whole.outside._replace(sums=sums)),
        replace(whole, values=holds, most=int(allowed), outside=whole.outside._replace(sums=held)),
    ]
