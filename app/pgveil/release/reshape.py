"""Changing the columns of a release that stands. Only this makes readers wait."""

import tempfile
from collections.abc import Callable
from functools import partial

from psycopg import DataError, IntegrityError
from psycopg.sql import SQL, Identifier

from pgveil.database.locks import patiently
from pgveil.errors import InputError
from pgveil.release import view
from pgveil.release.continuity import has_tables
from pgveil.store.records import Published
from pgveil.store.shape import Column, Shape
from pgveil.store.workspace import Workspace


def reshape(workspace: Workspace, standing: Published, start_over: bool) -> None:
    """Give the ledger, the release and the view the workspace's shape.

    Every row is kept, unless the run starts over and the rows' key or item is no longer the same.
    Then all three are dropped, for the run to create anew.
    """
    old, new = standing.shape, workspace.shape
    change: Callable[[], None]
    if _is_replaced(workspace, standing, start_over):
        change = partial(_drop, workspace)
    elif old.stored() != new.stored():
        change = partial(_alter, workspace, old)
    elif view.definition(workspace) != standing.view_definition:
        change = partial(view.define, workspace)
    else:
        return
    patiently(workspace.connection, "change the view", change)


def is_rewritten(workspace: Workspace, standing: Published, start_over: bool) -> bool:
    """Whether `reshape` gives the release's rows new storage, which older snapshots cannot see."""
    retyped = standing.shape.row_declarations != workspace.shape.row_declarations
    return retyped or _is_replaced(workspace, standing, start_over)


def freeze(workspace: Workspace) -> None:
    """Make the release's rows visible to every snapshot. Only COPY can, into an emptied table."""
    cursor = workspace.connection.cursor()
    with tempfile.TemporaryFile() as file:
        with cursor.copy(workspace.compose("release.copy_out")) as copying:
            file.writelines(copying)
        file.seek(0)
        workspace.execute("release.truncate")
        with cursor.copy(workspace.compose("release.copy_in_frozen")) as copying:
            while block := file.read(1 << 20):
                copying.write(block)


def _is_replaced(workspace: Workspace, standing: Published, start_over: bool) -> bool:
    same_rows = standing.shape.stored_row() == workspace.shape.stored_row()
    return start_over and not (same_rows and has_tables(workspace))


def _drop(workspace: Workspace) -> None:
    workspace.execute("view.drop")
    workspace.drop("release")
    workspace.drop("ledger")
    workspace.drop("departed")


def _alter(workspace: Workspace, old: Shape) -> None:
    new = workspace.shape
    workspace.execute("catalogue.mark_stale")
    only_gains = new.stored()[: len(old.stored())] == old.stored()
    if not only_gains:
        workspace.execute("view.drop")
    for (stored, before), (_, after) in zip(old.stored_row(), new.stored_row(), strict=True):
        if before.declaration != after.declaration:
            tables = ["release"] if after is new.item else ["release", "ledger"]
            _retype(workspace, tables, stored, after)
    for column in set(old.columns) - set(new.columns):
        workspace.execute("release.drop_column", column=column.stored_as)
    for column in set(new.columns) - set(old.columns):
        fields = {"column": column.stored_as, "declaration": column.declaration}
        workspace.execute("release.add_column", None, **fields)
    if bool(old.columns) != bool(new.columns):
        workspace.execute("release.drop_row_index")
    view.define(workspace)


def _retype(workspace: Workspace, tables: list[str], stored: Identifier, column: Column) -> None:
    fields = {"column": stored, "declaration": column.declaration, "type": SQL(column.type)}
    try:
        for table in tables:
            workspace.execute("release.retype", None, table=workspace.table(table), **fields)
    except (DataError, IntegrityError):
        raise InputError(
            f'"{column.name}" is now of type {column.type}, which cannot hold every value in the '
            "release and the ledger. Cast it to its old type in source.query, which keeps the "
            "ledger, or use --start-over."
        ) from None
