"""Changing the columns of a release that readers already have."""

from psycopg import DataError, IntegrityError
from psycopg.sql import SQL, Identifier

from pgveil.catalogue.releases import mark_stale
from pgveil.dataset import ledger
from pgveil.dataset.dataset import Dataset
from pgveil.errors import InputError
from pgveil.release.view import views_of
from pgveil.shape import Column, Shape


def reshape(dataset: Dataset, old: Shape | None, *, start_over: bool) -> bool:
    """Give the ledger, the release and the views the data set's shape, and mend an edited view.

    Every row is kept, unless the run starts over and the rows' key or item is no longer the same.
    Then all are dropped, for the run to create anew. Return whether the release needs `freeze`.
    """
    new, session = dataset.shape, dataset.job.session
    if old is None:  # a first run that failed may have left tables, which no view has shown
        _drop(dataset)
        return False
    if start_over and (old.stored_row != new.stored_row or not dataset.has(*ledger.TABLES)):
        session.retry_ddl("change the view", lambda: _drop(dataset))
        return True
    if old.stored != new.stored:
        session.retry_ddl("change the view", lambda: _alter(dataset, old))
    for view in views_of(dataset):
        if view.is_edited() and dataset.has(view.dataset.release):
            session.retry_ddl("change the view", view.define)
    return old.row_declarations != new.row_declarations


def _drop(dataset: Dataset) -> None:
    for view in views_of(dataset):
        view.execute("view.drop")
    for table in (*ledger.TABLES, "changes", "edits", "nights"):
        dataset.drop(table)


def _alter(dataset: Dataset, old: Shape) -> None:
    new, views = dataset.shape, [view for view in views_of(dataset) if view.slice is None]
    mark_stale(dataset.job)
    only_gains = new.stored[: len(old.stored)] == old.stored
    for view in [] if only_gains else views:
        view.execute("view.drop")
    for (stored, before), (_, after) in zip(old.stored_row, new.stored_row, strict=True):
        if before.declaration != after.declaration:
            tables = ["release"] if after is new.item else ["release", "ledger", "edits"]
            _retype(dataset, tables, stored, after)
    for column in set(old.columns) - set(new.columns):
        dataset.execute("reshape.drop_column", column=column.stored_as)
    for column in set(new.columns) - set(old.columns):
        dataset.execute(
            "reshape.add_column", column=column.stored_as, declaration=column.declaration
        )
    for view in views:
        view.define()


def _retype(dataset: Dataset, tables: list[str], stored: Identifier, column: Column) -> None:
    fields = {"column": stored, "declaration": column.declaration, "type": SQL(column.type)}
    try:
        for table in tables:
            dataset.execute("reshape.retype", table=dataset.table(table), **fields)
    except DataError, IntegrityError:
        raise InputError(
            f'"{column.name}" is now of type {column.type}, which cannot hold every value in the '
            "release and the ledger. Cast it to its old type in source.query, which keeps the "
            "ledger, or use --start-over."
        ) from None
