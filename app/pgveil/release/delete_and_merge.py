"""The paper's steps 3 to 5: set other transactions aside, delete the victims, and merge."""

from psycopg.sql import Composable

from pgveil.dataset.dataset import Dataset

_REANALYZE = 0.05  # the share of the rows that must change for new statistics to be worth taking

_DIFFERENCE = "release.delete_difference", "release.insert_difference"
_ALL = "release.delete_all", "release.insert_all"


def delete_victims(dataset: Dataset, *, has_ledger: bool) -> Composable:
    """Delete them from staged rows. Return the release as it would then stand."""
    dataset.execute("release.stage")
    return dataset.compose("fragment.next_release" if has_ledger else "fragment.first_release")


def merge(dataset: Dataset, run: int, rows: int, *, has_ledger: bool) -> tuple[int, int]:
    """Write the ledger and the release. Return the numbers of rows inserted and removed."""
    exists = dataset.has("release")
    if exists:
        dataset.execute("ledger.release_returning" if has_ledger else "ledger.forget")
    dataset.execute("ledger.remember", {"run": run})
    if has_ledger:
        dataset.execute("release.find_difference")
    if exists:
        delete, insert = _DIFFERENCE if has_ledger else _ALL
        removed = dataset.execute(delete).rowcount
        # The first released column, or the loss of the last, changes the kind of this index. Every
        # look-up by key until here has needed the old one.
        name = {"name": dataset.table("release").as_string()}
        if dataset.value("release.has_primary_key", name) == bool(dataset.shape.columns):
            dataset.execute("reshape.drop_row_index")
        inserted = dataset.execute(insert).rowcount
    else:
        removed, inserted = 0, dataset.execute("release.create").rowcount
        for statement in ("release.finish", "release.watch_deletions", "ledger.constrain"):
            dataset.execute(statement)
    if not dataset.has("release_by_row"):
        has_lines = dataset.shape.columns
        dataset.execute("release.add_line_index" if has_lines else "release.add_primary_key")
    if inserted + removed > rows * _REANALYZE:
        dataset.execute("release.analyze")
    dataset.execute("release.clear_pending")
    return inserted, removed
