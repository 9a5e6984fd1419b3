"""The whole transactions that "chance" and `preserve` look at. On a routine night, only so many."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from pgveil.dataset.baskets import SourceBaskets, read_with_victims
from pgveil.dataset.cuts import Cuts, among
from pgveil.dataset.items import Items
from pgveil.dataset.subset import Subset
from pgveil.dataset.working_set import WorkingSet
from pgveil.hiding.chance.inputs import ChanceInputs, Unsampled
from pgveil.mining.arrays import Integers
from pgveil.mining.cuts import Dimension
from pgveil.policy import Itemset
from pgveil.release.view import View

SIZE = 1 << 17  # transactions, beside the working set


class Sample:
    """Of a source with so many transactions."""

    def __init__(self, items: Items, working: WorkingSet, transactions: int) -> None:
        self._items, self._working, self._transactions = items, working, transactions

    @cached_property
    def subset(self) -> Subset:
        dataset = self._items.dataset
        if self._working.subset.is_whole or self._transactions <= SIZE:
            return Subset(dataset)
        dataset.execute("working.choose_sample", {"transactions": SIZE})
        return Subset(dataset, "tmp.sample")

    @cached_property
    def baskets(self) -> SourceBaskets:
        return read_with_victims(self._items, self.subset)

    def in_whole(self) -> tuple[SourceBaskets, Integers]:
        """All the baskets, and the places of the sample's among them."""
        if self.subset.is_whole:
            return self.baskets, np.arange(self._transactions)
        whole, keys = Subset(self._items.dataset), self._items.dataset.field("tmp.sample")
        places = np.flatnonzero(among(whole, self._transactions, keys))
        return read_with_victims(self._items, whole), places

    def chance_inputs(self, cuts: Cuts, views: list[View], *, has_ledger: bool) -> ChanceInputs:
        dataset, count = self._items.dataset, len(self.baskets.source)
        is_new, unsampled = np.ones(count, np.bool_), None
        if has_ledger:
            is_new = among(self.subset, count, dataset.compose("fragment.new_transactions"))
        dimensions = cuts.dimensions(self.subset, count)
        if not self.subset.is_whole:
            overall: Mapping[Itemset, Integers] = defaultdict(
                lambda: np.zeros(1, np.int64),
                {items: np.array([n]) for items, n in self._working.outside.release.items()},
            )
            by_cut = (cuts.recounted(number, one.labels) for number, one in dimensions.items())
            is_working = among(self.subset, count, dataset.field("tmp.working"))
            unsampled = Unsampled(self._transactions, [overall, *by_cut], ~is_working)
        held = [*dimensions.values(), *self._holding(cuts, views)]
        return self.baskets.chance_inputs(is_new, held, unsampled)

    def _holding(self, cuts: Cuts, views: list[View]) -> Iterator[Dimension]:
        """A slice by items that never lose a row is a cut like any other."""
        source, names = self.baskets.source, self.baskets.names
        for part in filter(None, (view.slice for view in views)):
            if part.items and part.items.isdisjoint(self._items.restrictive):
                wanted = part.items
                rows = source.only_items_sorted(np.flatnonzero([name in wanted for name in names]))
                is_in = rows.is_visible.astype(np.int32)
                if any(part.partner == one.partner for one in cuts.slices):
                    is_in &= cuts.of_slice(self.subset, len(source), part).cuts
                yield Dimension(f'the slice of "{part.partner}"', is_in, ["false", "true"])
