"""Edits by hand. Triggers note them in a table, and the next command takes them into account."""

from psycopg.sql import Literal

from pgveil.catalogue.releases import ReleaseRecord
from pgveil.catalogue.schema import releases
lazy from pgveil.dataset.dataset import Dataset


def watch(dataset: Dataset) -> None:
    dataset.execute("edits.watch", text=Literal(str(dataset.release == "release")))


def are_noted(dataset: Dataset) -> bool:
    return dataset.has("edits") and bool(dataset.value("edits.any"))


def absorb(dataset: Dataset, last: ReleaseRecord) -> None:
    """Readers may have kept the rows that were deleted, and now any row may be wrong."""
    dataset = dataset.shaped(last.shape)
    if are_noted(dataset) and dataset.has("ledger"):
        size = last.ledger_size + dataset.execute("edits.remember", {"run": last.run_id}).rowcount
        dataset.execute("edits.forget")
        dataset.job.update(releases, stale=True, edited=True, ledger_size=size)
