"""The loaded source's tables while they are written, and when their constraints are checked."""

from pgveil.catalogue.releases import SourceRecord, mark_stale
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
        if self.before is None:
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

    def add_to_supports(self, sign: int) -> int:
        """Count the changed transactions' rows in or out. Return the number of items on sale."""
        rows = self.dataset.field("transaction_items" + (" of tmp.changed" if self.before else ""))
        return int(self.dataset.row("load.add_to_supports", {"sign": sign}, rows=rows)[0])

    def close(self, fingerprint: str | None, skipped: int, unfinished: bool) -> SourceRecord:
        dataset, before = self.dataset, self.before
        digest, transactions, rows = dataset.row("load.totals")
        if not transactions:
            raise InputError(
                "The source is empty: no row has both a key and an item. Check [source]."
            )
        items = before.items if before and before.digest == digest else self._restore_constraints()
        last = dataset.value("load.last_digest") if unfinished else None
        return SourceRecord(
            dataset.shape, fingerprint, digest, transactions, items, rows, skipped, last
        )

    def _restore_constraints(self) -> int:
        dataset = self.dataset
        if self.before is None:
            dataset.execute("load.add_primary_keys")
        if self._bulk or self.before is None or self.before.rows < _BULK_ROWS:
            dataset.execute("load.analyze")
        if self._unchecked:
            dataset.execute("load.add_foreign_keys")
            if dataset.shape.columns:
                dataset.execute("load.add_foreign_key_of_lines")
        return self.add_to_supports(+1)

    def _recreate(self) -> None:
        for statement in (
            "load.drop",
            "load.create",
            "waiting.create",
            "lookup.create",
            "recount.create",
        ):
            self.dataset.execute(statement)
        if self.dataset.shape.columns:
            self.dataset.execute("load.create_lines")

    def _drop_foreign_keys(self) -> None:
        self.dataset.execute("load.drop_foreign_keys")
        if self.dataset.shape.columns:
            self.dataset.execute("load.drop_foreign_key_of_lines")
