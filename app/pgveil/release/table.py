"""Writing a table that a view shows: the whole release, or a partner's slice of it."""

from psycopg.sql import Composable

from pgveil.dataset.dataset import Dataset

_REANALYZE = 0.05  # the share of the rows that must change for new statistics to be worth taking


def write_rows(
    dataset: Dataset, rows: Composable, old: Composable | None, run: int | None
) -> tuple[int, int]:
    """Put `rows` in the place of the `old` ones, or of all. Count those inserted and removed.

    With a `run`, the changes are logged under it.
    """
    if not dataset.has(dataset.release):
        changes = dataset.execute("release.create", upcoming=rows).rowcount, 0
        dataset.execute("release.finish")
    elif old is None:
        removed = dataset.execute("release.delete_all").rowcount
        _drop_unfit_index(dataset)
        changes = dataset.execute("release.insert_all", upcoming=rows).rowcount, removed
    else:
        dataset.execute("release.find_difference", upcoming=rows, table=old)
        if run:
            dataset.execute("changes.log", {"run": run})
        removed = dataset.execute("release.delete_difference").rowcount
        _drop_unfit_index(dataset)
        changes = dataset.execute("release.insert_difference", upcoming=rows).rowcount, removed
    if not dataset.has(f"{dataset.release}_by_row"):
        has_lines = dataset.shape.columns
        dataset.execute("release.add_line_index" if has_lines else "release.add_primary_key")
    if sum(changes) > _REANALYZE * dataset.value("release.estimate_rows", _name(dataset)):
        dataset.execute("release.analyze")
    return changes


def _drop_unfit_index(dataset: Dataset) -> None:
    """The first released column, or the loss of the last, changes the kind of this index.

    Every look-up by key until the new rows go in has needed the old one.
    """
    if dataset.value("release.has_primary_key", _name(dataset)) == bool(dataset.shape.columns):
        dataset.execute("reshape.drop_row_index")


def _name(dataset: Dataset) -> dict[str, str]:
    return {"name": dataset.table(dataset.release).as_string()}
