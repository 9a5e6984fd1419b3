"""The contrasts in which a pattern must look like unrelated items, and the limits on each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pgveil.hiding.chance.contrast import Contrast
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.hiding.chance.rows import KEPT, Rows
from pgveil.hiding.planner.targets import ChanceRandomness
from pgveil.mining.arrays import Integers, Mask, Numbers, in_all
from pgveil.mining.correlations import MIN_SUPPORT, Correlations
from pgveil.mining.cuts import Dimension, Floats, by_key_order
from pgveil.policy import Itemset

# These are in standard deviations. Limits are drawn at random, since equal figures would stand out.
BAND = (2.0, 2.5)  # how far any sum may be from 0
RAISED = 1.3  # a cut that is this high in the source, and still is, gets a random value of its own
RELATED = 2.75  # a pattern that is this high in some cut is hidden, whatever its overall lift
RELATED_TONIGHT = 2.0
OWN_HOLE = -4.0  # a hole of this depth in the source is no mark of ours, and is not filled

FEW_ROWS = 2.5  # so many occurrences over chance say nothing, however small the cut
QUANTILES = (0.03, 0.08)  # where among all pairs the partial correlation may lie, at the lowest
MOST_ITEMS = 2_000
COMPANIONS = 8  # of each item, with which the victim item must not become a hole

ALL, TONIGHT = "all transactions", "night"


@dataclass(frozen=True)
class Split:
    """A pattern, as the item that loses rows and the rest."""

    item: int
    rest: Itemset

    @classmethod
    def of(cls, items: Itemset, item: int) -> "Split":
        return cls(item, tuple(other for other in items if other != item))


class Limits:
    def __init__(self, inputs: ChanceInputs, rows: Rows) -> None:
        """`rows` has the strategy's victims now, and is changed later."""
        self._inputs, self._rows = inputs, rows
        self._in_source = inputs.source.holders(inputs.items)
        victims, count = rows.victims(), len(inputs.source)
        self._baskets = inputs.remaining.without(victims.transactions, inputs.items[victims.items])
        self._one_cut = np.zeros(count, np.int32)
        self.dimensions = [Dimension(ALL, self._one_cut, [""])]
        self._visible = self._baskets.sizes > 0
        places = np.cumsum(self._visible).clip(1) - 1
        in_order = by_key_order(max(self._baskets.transactions, 1))
        self.dimensions += inputs.dimensions + [replace(d, cuts=d.cuts[places]) for d in in_order]
        if inputs.is_new.any() and not inputs.is_new.all():
            self.dimensions.append(Dimension(TONIGHT, inputs.is_new.astype(np.int32), ["", ""]))
        self._sizes = [self._sizes_of(one.cuts, len(one.labels)) for one in self.dimensions]

    @cached_property
    def correlations(self) -> Correlations:
        return Correlations(self._baskets, MOST_ITEMS)

    def is_related(self, split: Split) -> bool:
        """Whether the source shows the items together, overall or in some cut."""
        for dimension, contrast in zip(self.dimensions, self._source_cuts(split), strict=True):
            every = np.ones(len(contrast.cuts), np.bool_)
            limit = {ALL: 0, TONIGHT: RELATED_TONIGHT}.get(dimension.name, RELATED)
            least = 0 if dimension.name == ALL else FEW_ROWS
            if (contrast.sums(every) > np.maximum(limit * contrast.noise(every), least)).any():
                return True
        return False

    def has_lost_rows(self, item: int) -> bool:
        return bool(np.count_nonzero(self._rows.kept(item)) < len(self._in_source[item]))

    def cuts(self, split: Split) -> list[Contrast]:
        """One for each dimension, without limits."""
        return self._cuts(self._rows.holders[split.item], self._rows.showing(split.rest))

    def partial_correlations(self, split: Split) -> list[Contrast]:
        """The item's with each other item of the pattern, without limits."""
        return [self._partial(split.item, other)[0] for other in self._common(split)]

    def quantile(self, share: float) -> float:
        """Of all pairs' partial correlations, in standard deviations."""
        partial = self.correlations.partial
        lowest = partial[int(share * len(partial))] if len(partial) else -np.inf
        return float(lowest * np.sqrt(self.correlations.sample_size))

    def contrasts(self, split: Split, randomness: ChanceRandomness) -> list[Contrast]:
        """All that limit the item's rows."""
        lasting = np.random.default_rng(randomness.shuffle_seed)
        nightly = np.random.default_rng([randomness.shuffle_seed, len(self._one_cut)])
        low = min(self.quantile(lasting.uniform(*QUANTILES)), -1.0)
        found = self._limited_cuts(split, nightly)
        for other in self._common(split):
            partial, companions = self._partial(split.item, other)
            found.append(partial.within(low, np.inf))
            found += [self._no_hole(*pair, nightly) for pair in companions]
        if len(split.rest) > 1:
            found += [self._no_hole_given(split, other, nightly) for other in split.rest]
        return found

    def _limited_cuts(self, split: Split, random: np.random.Generator) -> list[Contrast]:
        holders = self._rows.holders
        chosen = [
            holders[item][self._rows.first[item] == KEPT] for item in (split.item, *split.rest)
        ]
        after_strategy = self._cuts(chosen[0], in_all(chosen[1:]))
        limited = []
        for now, source, after in zip(
            self.cuts(split), self._source_cuts(split), after_strategy, strict=True
        ):
            count, was = len(now.sizes), _deviations(source)
            noise = after.noise(np.ones(len(after.cuts), np.bool_))
            high = np.where(was > RAISED, RAISED, random.uniform(*BAND, count))
            high = np.maximum(high, FEW_ROWS / noise)
            own = random.normal(size=count).clip((1 - noise).clip(-2, 0) / 2, RAISED)
            high = np.where((was > RAISED) & (_deviations(after) > high), own, high)
            limited.append(now.within(_low(was, random), high))
        return [limited[0].within(limited[0].low, np.inf), *limited[1:]]

    def _common(self, split: Split) -> list[int]:
        """The other items that are common enough to have companions."""
        return [one for one in split.rest if len(self._rows.showing((one,))) >= MIN_SUPPORT]

    def _partial(self, item: int, other: int) -> tuple[Contrast, list[tuple[Contrast, Contrast]]]:
        """The contrast, and those of the item with each of the other's closest companions."""
        rows, own = self._rows, self._inputs.items[[item, other]]
        holders, others = rows.holders[item], rows.showing((other,))
        fit, own_fit = (self.correlations.fit(t, own) for t in (others, rows.showing((item,))))
        baskets = self._baskets.select(holders)
        plain = Contrast.between(holders, others, self._one_cut, self._sizes[0])
        partial = replace(
            plain,
            values=np.isin(holders, others) - fit.predict(baskets),
            variances=plain.variances * (1 - fit.explained) * (1 - own_fit.explained),
        )
        closeness = fit.weights * np.sqrt(self._supports)
        closest = np.argsort(-closeness, kind="stable")[:COMPANIONS]
        closest = closest[closeness[closest] > 0]
        in_source = self._inputs.source.select(self._in_source[item])
        companions = [
            (self._with(now, number, len(baskets)), self._with(then, number, len(in_source)))
            for number, now, then in zip(
                closest, baskets.holders(closest), in_source.holders(closest), strict=True
            )
        ]
        return partial, companions

    @cached_property
    def _supports(self) -> Integers:
        return self._baskets.item_supports()

    def _with(self, rows: Numbers, companion: int, count: int) -> Contrast:
        share = self._supports[[companion]] / self._sizes[0]
        values = np.full(count, -share[0])
        values[rows] += 1
        return Contrast(self._one_cut[:count], values, self._sizes[0], share * (1 - share))

    def _no_hole(self, now: Contrast, source: Contrast, random: np.random.Generator) -> Contrast:
        return now.within(np.minimum(-random.uniform(*BAND), _deviations(source)), np.inf)

    def _no_hole_given(self, split: Split, other: int, random: np.random.Generator) -> Contrast:
        """A longer pattern must be no rarer than two of its subsets predict."""
        given = tuple(item for item in split.rest if item != other)
        cuts = np.zeros_like(self._one_cut)
        cuts[self._rows.showing(given)] = 1
        holders, others = self._rows.holders[split.item], self._rows.showing((other,))
        contrast = Contrast.between(holders, others, cuts, self._sizes_of(cuts, 2))
        return contrast.within(np.array([-np.inf, -random.uniform(*BAND)]), np.inf)

    def _source_cuts(self, split: Split) -> list[Contrast]:
        others = in_all(self._in_source[item] for item in split.rest)
        return self._cuts(self._in_source[split.item], others)

    def _cuts(self, holders: Numbers, others: Numbers) -> list[Contrast]:
        by_dimension = zip(self.dimensions, self._sizes, strict=True)
        return [Contrast.between(holders, others, one.cuts, sizes) for one, sizes in by_dimension]

    def _sizes_of(self, cuts: Numbers, count: int) -> Integers:
        return np.bincount(cuts[self._visible], minlength=count)


def overall(whole: Contrast, margin: float, kept: Mask) -> list[Contrast]:
    """The limit on the lift, which is the planner's, and the whole occurrences that it allows."""
    holds = (whole.values > 0).astype(np.float64)
    expected, noise = float(whole.expected(kept)[0]), float(whole.noise(kept)[0])
    allowed = max(0.0, expected - margin * noise * (whole.values.sum() > 0))
    values = holds - (holds - whole.values) * allowed / max(expected, 1e-9)
    return [replace(whole, values=values, most=0), replace(whole, values=holds, most=int(allowed))]


def _deviations(contrast: Contrast) -> Floats:
    return contrast.deviations(np.ones(len(contrast.cuts), np.bool_))


def _low(in_source: Floats, random: np.random.Generator) -> Floats:
    return np.where(in_source < OWN_HOLE, -np.inf, -random.uniform(*BAND, len(in_source)))
