"""The transactions that a run plans anew, and the totals of all the others.

The lookups hold totals over all transactions as of the last run. A transaction that joins the
working set is taken out of them, and the run puts it back in as it then stands.
"""

from collections import Counter
from dataclasses import dataclass, field

from pgveil.catalogue import effect
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.dataset import lookups
from pgveil.dataset.items import Items
from pgveil.dataset.subset import Subset
from pgveil.guarantees.recount import Recount
from pgveil.hiding.planner.result import Decision
from pgveil.policy import Itemset
from pgveil.release import sums
from pgveil.release.quantities import Quantity
from pgveil.release.sums import Total


@dataclass
class Outside:
    """Totals over the other transactions. The empty itemset counts those transactions."""

    release: Counter[Itemset] = field(default_factory=Counter)
    all_copies: Counter[Itemset] = field(default_factory=Counter)  # departed transactions too
    source: Counter[int] = field(default_factory=Counter)  # by pattern
    victims: dict[str, Total] = field(default_factory=dict)  # by item
    useful_deletions: int = 0


class WorkingSet:
    """Without `totals_of`, it has every transaction. With it, it starts with the pending ones."""

    def __init__(
        self,
        items: Items,
        recount: Recount,
        quantities: list[Quantity],
        totals_of: ReleaseRecord | None,
        *,
        has_ledger: bool,
    ) -> None:
        self._dataset, self._recount = items.dataset, recount
        self.subset = Subset(items.dataset, "tmp.working" if totals_of else None)
        self.quantities = quantities
        self.outside = outside = Outside()
        self._dataset.execute("working.create")
        outside.all_copies = lookups.counts_in_all_copies(self._dataset)
        lookups.install(items, {})
        if totals_of is None:
            self._dataset.execute("working.forget_all")
            self._dataset.execute("working.add")
            recount.forget_all()
            outside.all_copies = lookups.count_departed(self._dataset) if has_ledger else Counter()
            return
        outside.source = Counter(dict(enumerate(effect.source_supports(totals_of.effect))))
        outside.victims = {
            one.item: Total.of(one, self.quantities) for one in effect.victims(totals_of.effect)
        }
        outside.useful_deletions = totals_of.effect["useful_deletions"]
        self._take_out()

    def widen(self, decision: Decision) -> bool:
        """Add the transactions in which rows may have to be taken back, or could come back."""
        if self.subset.is_whole:
            return False
        patterns = {"missed": decision.short_of_rows, "with_room": decision.with_room}
        if not self._dataset.execute("working.find_more", patterns).rowcount:
            return False
        self._take_out()
        return True

    def useful_deletions(self, decision: Decision) -> int:
        return self.outside.useful_deletions + decision.useful_deletions

    def _take_out(self) -> None:
        dataset, outside = self._dataset, self.outside
        dataset.execute("working.add")
        self._recount.add(dataset.field("release of tmp.joining"), -1)
        outside.release = self._recount.supports()
        outside.all_copies.subtract(lookups.count_known(dataset))
        outside.source.subtract(dict(dataset.execute("working.take_out_occurrences").fetchall()))
        outside.useful_deletions -= dataset.value("working.take_out_lookups")
        for item, total in sums.totals(
            dataset, "working.take_out_victims", self.quantities
        ).items():
            outside.victims[item] = outside.victims[item].plus(total, -1)
