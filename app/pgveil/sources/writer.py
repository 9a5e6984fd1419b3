"""The loaded source's tables while they are written, and when their constraints are checked."""

from datetime import UTC, datetime
from typing import Any

from pgveil.catalogue.releases import SourceRecord, last_release, mark_stale
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError

# Checking a foreign key row by row costs about sixty times what checking it in bulk does.
_BULK_SHARE = 60
_BULK_ROWS = 50_000


class Writer:
    """`before` is what the tables hold. It is None if they start out empty."""

    def __init__(self, dataset: Dataset, before: SourceRecord | None) -> None:
        self.dataset = dataset
        self.before = before if before and before.shape == dataset.shape else None
        self._written, self._bulk = 0, False
        self._unchecked = self.before is None
        old = self.before
        self._totals: list[Any] = [old.digest, old.transactions, old.rows] if old else [0, 0, 0]
        self._items = old.items if old else 0
        self._mark: dict[str, str] | None = None
        self._compared_at: datetime | None = None
        if self.before is None:
            if not dataset.has("items"):
                dataset.execute("load.create_items")
            dataset.job.session.retry_ddl("load the source anew", self._recreate)
            mark_stale(dataset.job)

    def expect(self, rows: int) -> None:
        """Call before writing rows. Past a point, the foreign keys are better rebuilt."""
        self._written += rows
        if self._bulk or self.before is None:
            return
        if self._written > max(_BULK_ROWS, self.before.rows // _BULK_SHARE):
            self._bulk = True
            self._unchecked = self.dataset.job.session.try_ddl(self._drop_foreign_keys)

    def count(self, sign: int) -> None:
        """Count the changed transactions in or out of the totals and the items' supports."""
        dataset, changed = self.dataset, " of tmp.changed" if self.before else ""
        totals = dataset.row("load.totals", table=dataset.field(f"transactions{changed}"))
        self._totals = [ours + sign * own for ours, own in zip(self._totals, totals, strict=True)]
        rows = dataset.field(f"transaction_items{changed}")
        (self._items,) = dataset.row("load.add_to_supports", {"sign": sign}, rows=rows)

    def note_mark(self, mark: dict[str, str] | None, is_part: bool) -> None:
        self._mark = mark
        self._compared_at = (
            self.before.compared_at if self.before and is_part else datetime.now(UTC)
        )

    def close(self, fingerprint: str | None, skipped: int, unfinished: bool) -> SourceRecord:
        if self.before is None or self._written:
            self._restore_constraints()
            self.count(+1)
        digest, transactions, rows = self._totals
        if not transactions:
            raise InputError(
                "The source is empty: no row has both a key and an item. Check [source]."
            )
        last = self.dataset.value("load.last_digest") if unfinished else None
        counts = transactions, self._items, rows, skipped
        return SourceRecord(
            self.dataset.shape, fingerprint, digest, *counts, last, self._mark, self._compared_at
        )

    def _restore_constraints(self) -> None:
        dataset = self.dataset
        if self.before is None:
            dataset.execute("load.add_primary_keys")
        if self._bulk or self.before is None or self.before.rows < _BULK_ROWS:
            dataset.execute("load.analyze")
            if dataset.shape.columns:
                dataset.execute("load.analyze_lines")
        if self._unchecked:
            dataset.execute("load.add_foreign_keys")
            if dataset.shape.columns:
                dataset.execute("load.add_foreign_key_of_lines")
            if last_release(dataset.job):  # a first run does it while it writes the release
                dataset.execute("load.validate")

    def _recreate(self) -> None:
        self.dataset.execute("load.drop")
        self.dataset.execute("load.create")
        self.dataset.create_derived_tables()
        if self.dataset.cluster:
            self.dataset.cluster.mark(self.dataset)
        if self.dataset.shape.columns:
            self.dataset.execute("load.create_lines")

    def _drop_foreign_keys(self) -> None:
        self.dataset.execute("load.drop_foreign_keys")
        if self.dataset.shape.columns:
            self.dataset.execute("load.drop_foreign_key_of_lines")
