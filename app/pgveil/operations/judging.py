"""The steps that `audit` and `plan --html` share: from rows in the database to findings."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from psycopg.sql import Composable

from pgveil.auditing.findings import Audit
from pgveil.auditing.metrics import assess, with_signs_of
from pgveil.auditing.patterns import meets_targets
from pgveil.dataset import slices
from pgveil.dataset.audit_inputs import read_audit_inputs
from pgveil.dataset.baskets import read_release
from pgveil.dataset.items import Items
from pgveil.mining.roll_up import UNNAMED, RollUp
from pgveil.policy import Threshold
from pgveil.release.view import View


@dataclass(frozen=True)
class Judge:
    """`source` has the keys and item ids from which the whole release was made.

    With `has_ledger`, the transactions that a view's table lacks count as one more night.
    """

    items: Items
    source: Composable
    has_ledger: bool
    min_support: Threshold | None
    min_confidence: Fraction

    @classmethod
    def of(
        cls, items: Items, source: Composable | None, waiting: int, *, has_ledger: bool
    ) -> Judge:
        """By default, against the loaded source. Rows that wait are no deletions."""
        dataset, mining = items.dataset, items.named.job.mining
        rows = source or dataset.field("transaction_items")
        rows = dataset.compose("audit.without_waiting", rows=rows) if waiting else rows
        return cls(items, rows, has_ledger, mining.min_support, mining.min_confidence)

    def whole(
        self, view: View, rows: Composable, parts: Iterable[tuple[View, Composable]]
    ) -> Audit:
        """A sign in any partner's slice counts too, since that partner would see it."""
        found = self._assess(view, rows, self.source, None)
        met = [pattern.met for pattern in found.patterns]
        for part, own in parts:
            in_slice = self._assess(part, own, self._source_of(part, own), met, with_losses=False)
            found = with_signs_of(found, in_slice, part.full_name())
        return found

    def slice(self, view: View, rows: Composable, pool: View) -> Audit:
        """The targets are promised of all transactions, and not of any part."""
        baskets, names = read_release(pool)
        policy, numbers = self.items.named.policy, self.items.membership.numbers(names)
        roll_up = RollUp.of(
            names, lambda n: policy.names(numbers.get(n, ())) or [UNNAMED], policy.items
        )
        met = meets_targets(roll_up(baskets), roll_up.names, policy)
        return self._assess(view, rows, self._source_of(view, rows), met)

    def _assess(
        self,
        view: View,
        rows: Composable,
        source: Composable,
        met: list[bool] | None,
        *,
        with_losses: bool = True,
    ) -> Audit:
        items, has_nights = self.items, self.has_ledger and view.dataset.has(view.dataset.release)
        inputs = read_audit_inputs(view.dataset, items, rows, source, has_ledger=has_nights)
        return assess(
            inputs.source,
            inputs.release,
            inputs.names,
            items.named.policy,
            self.min_support,
            self.min_confidence if with_losses else None,
            inputs.details,
            items.roll_up(inputs.names),
            met,
        )

    def _source_of(self, view: View, rows: Composable) -> Composable:
        dataset, loaded = self.items.dataset, self.items.dataset.intact_source()
        if view.slice and loaded and loaded.shape == dataset.shape:
            every = dataset.compose("audit.source_lines")
            lines = slices.rows_of(dataset, view.slice, every, self.items.on_sale)
        else:  # a later plan has loaded other columns
            lines = dataset.compose("slice.same_transactions", table=rows)
        dataset.execute("slice.find_source", rows=self.source, upcoming=lines, table=rows)
        return dataset.field("tmp.sliced")
