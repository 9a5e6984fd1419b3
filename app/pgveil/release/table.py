"""Writing a table that a view shows: the whole release, or a partner's slice of it."""

import tempfile
from contextlib import closing

from psycopg.sql import Composable

from pgveil.database.copying import BLOCK_BYTES, copy_blocks
from pgveil.dataset import edits
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.second_connection import meanwhile

_REANALYZE = 0.05  # the share of the rows that must change for new statistics to be worth taking


def write_rows(
    dataset: Dataset, rows: Composable, old: Composable | None, run: int | None
) -> tuple[int, int]:
    """Put `rows` in the place of the `old` ones, or of all. Count those inserted and removed.

    With a `run`, the changes are logged under it.
    """
    dataset.execute("ledger.note_night")
    if not dataset.has(dataset.release):
        changes = dataset.execute("release.create", upcoming=rows).rowcount, 0
        edits.watch(dataset)
    elif old is None:  # or the old victims would stand out at the end
        (removed,) = dataset.row("slice.count", upcoming=dataset.field("release"))
        changes = _replace_all(dataset, rows), removed
    else:
        dataset.execute("release.find_difference", upcoming=rows, table=old)
        if run:
            dataset.execute("changes.log", {"run": run})
        removed = dataset.execute("release.delete_difference").rowcount
        _drop_unfit_index(dataset)
        changes = dataset.execute("release.insert_difference", upcoming=rows).rowcount, removed
    _add_indexes(dataset)
    if sum(changes) > _REANALYZE * dataset.value("release.estimate_rows", _name(dataset)):
        dataset.execute("release.analyze")
    return changes


def freeze(dataset: Dataset) -> None:
    """Let older snapshots see a table that this run has created or altered."""
    _replace_all(dataset, dataset.field("release"))
    _add_indexes(dataset)


def _replace_all(dataset: Dataset, rows: Composable) -> int:
    """Only COPY into an emptied table writes rows that older snapshots can see. Readers wait."""
    count = 0
    with tempfile.TemporaryFile() as file:
        with closing(copy_blocks(dataset, "reshape.copy_out", upcoming=rows)) as blocks:
            for block in blocks:
                file.write(block.data)
                count += block.rows
        file.seek(0)
        dataset.job.session.retry_ddl(
            "replace the view's rows", lambda: dataset.execute("reshape.truncate")
        )
        dataset.execute("reshape.drop_row_index")
        with dataset.copy("reshape.copy_in_frozen") as copying:
            while data := file.read(BLOCK_BYTES):
                copying.write(data)
    return count


def _add_indexes(dataset: Dataset) -> None:
    if dataset.has(f"{dataset.release}_by_row"):
        return
    has_lines = dataset.shape.columns
    with meanwhile(dataset, lambda other: other.execute("release.add_item_index")):
        dataset.execute("release.add_line_index" if has_lines else "release.add_row_index")
    dataset.execute("release.identify_by_line" if has_lines else "release.add_primary_key")


def _drop_unfit_index(dataset: Dataset) -> None:
    """The first released column, or the loss of the last, changes the kind of this index.

    Every look-up by key until the new rows go in has needed the old one.
    """
    if dataset.value("release.has_primary_key", _name(dataset)) == bool(dataset.shape.columns):
        dataset.execute("reshape.drop_row_index")


def _name(dataset: Dataset) -> dict[str, str]:
    return {"name": dataset.table(dataset.release).as_string()}
