"""What readers have been given and denied: earlier victims, and published rows that have left."""

from pgveil.catalogue.releases import ReleaseRecord, published_views
from pgveil.catalogue.schema import releases
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.subset import Subset
lazy from pgveil.dataset.items import Items

TABLES = ("ledger", "departed", "release")
_LOOKUPS = "sensitive_transactions", "pattern_transactions", "item_transactions", "victims"


def create(dataset: Dataset) -> None:
    if not dataset.has("ledger"):
        dataset.execute("ledger.create")
        create_beside(dataset)


def create_beside(dataset: Dataset) -> None:
    """The tables that last as long as the ledger."""
    for statement in ("ledger.create_departed", "ledger.create_nights", "edits.create"):
        dataset.execute(statement)


def follow_source(dataset: Dataset, last: ReleaseRecord) -> int:
    """Follow the rows that have come back or left. Count the published ones that have left."""
    run = {"run": last.run_id}
    dataset.execute("ledger.recall_returned", run)
    leaving = int(dataset.value("ledger.remember_leaving", run))
    dataset.execute("ledger.analyze")
    return leaving


def recall(items: Items, working: Subset) -> None:
    """Fill the scratch tables of earlier victims."""
    pairs = items.synonyms()
    synonyms = {
        "item_ids": [items.ids[one] for one, _ in pairs],
        "other_ids": [items.ids[other] for _, other in pairs],
        "others": [other for _, other in pairs],
    }
    items.dataset.execute("victims.recall", synonyms, rows=working.of("ledger"))


def purge(dataset: Dataset, days: int) -> tuple[int, int]:
    """Forget the transactions that left so many days ago or more. Count them and their victims."""
    if dataset.execute("ledger.purge_pending").rowcount:  # the totals could no longer follow them
        dataset.execute("working.forget_all")
        dataset.execute("lookup.clear_inputs")
    transactions, victims, rows = dataset.row("ledger.purge", {"days": days})
    dataset.job.update(releases, ledger_size=releases.c.ledger_size - rows)
    dataset.job.session.retry_ddl("purge the ledger", lambda: _renew_statistics(dataset))
    return transactions, victims


def _renew_statistics(dataset: Dataset) -> None:
    keyed = filter(dataset.has, ("ledger", "edits", "pending", "waiting", "file_lines", *_LOOKUPS))
    for table in map(dataset.table, keyed):
        for name, column in dataset.shape.stored_keys:
            dataset.execute(
                "ledger.clear_statistics", table=table, column=name, declaration=column.declaration
            )
    dataset.execute("ledger.renew_statistics")
    for part in filter(None, (view.slice for view in published_views(dataset.job).values())):
        dataset.sliced(part).execute("release.analyze")
