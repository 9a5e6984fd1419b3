"""The paper's steps 3 to 5: set other transactions aside, delete the victims, and merge."""

from psycopg.sql import Composable

from pgveil.dataset.dataset import Dataset
from pgveil.dataset.second_connection import meanwhile
from pgveil.release.table import write_rows


def delete_victims(dataset: Dataset) -> Composable:
    """Delete them from staged rows, and return what is left of those."""
    dataset.execute("release.stage")
    return dataset.compose("fragment.staged")


def merge(
    dataset: Dataset, run: int, logged_as: int | None, *, has_ledger: bool
) -> tuple[int, int]:
    """Write the ledger and the release. Return the numbers of rows inserted and removed."""
    exists = dataset.has("release")
    if exists:
        dataset.execute("ledger.release_returning" if has_ledger else "ledger.forget")
    dataset.execute("ledger.remember", {"run": run})
    rows = dataset.compose("fragment.staged" if has_ledger else "fragment.first_release")
    old = dataset.field("release of tmp.touched") if has_ledger else None
    if exists:
        changes = write_rows(dataset, rows, old, logged_as)
    else:
        with meanwhile(dataset, lambda other: other.execute("load.validate")):
            changes = write_rows(dataset, rows, old, logged_as)
        dataset.execute("ledger.constrain")
    dataset.execute("release.clear_pending")
    return changes
