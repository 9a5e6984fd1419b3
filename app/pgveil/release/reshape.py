"""Changing the columns of a release that stands. Only this makes readers wait."""

from functools import partial

from psycopg.sql import SQL

from pgveil.database.locks import patiently
from pgveil.release import view
from pgveil.release.continuity import same_key
from pgveil.store.shape import Shape
from pgveil.store.workspace import Workspace


def reshape(workspace: Workspace, old: Shape) -> None:
    """Give the ledger, the release and the view the workspace's shape, keeping every row.

    Under another key no row means anything, so they are emptied: that takes --start-over.
    """
    if old.stored() != workspace.shape.stored():
        workspace.execute("catalogue.mark_stale")
        change = _alter if same_key(old, workspace.shape) else _replace
        patiently(
            workspace.connection, "change the view's columns", partial(change, workspace, old)
        )


def create_tables(workspace: Workspace) -> None:
    workspace.execute("victims.create_ledger")
    workspace.execute("release.create")


def _replace(workspace: Workspace, old: Shape) -> None:
    readers = view.drop(workspace)
    workspace.drop("release")
    workspace.drop("ledger")
    create_tables(workspace)
    view.define(workspace, readers)


def _alter(workspace: Workspace, old: Shape) -> None:
    new = workspace.shape
    only_gains = new.stored()[: len(old.stored())] == old.stored()
    readers = [] if only_gains else view.drop(workspace)
    for (stored, before), (_, after) in zip(old.stored_row(), new.stored_row(), strict=True):
        if before.declaration != after.declaration:
            names = ["release"] if after is new.item else ["release", "ledger"]
            for table in map(workspace.table, names):
                workspace.execute(
                    "release.retype",
                    table=table,
                    column=stored,
                    declaration=after.declaration,
                    type=SQL(after.type),
                )
    for column in set(old.columns) - set(new.columns):
        workspace.execute("release.drop_column", column=column.stored_as)
    for column in set(new.columns) - set(old.columns):
        fields = {"column": column.stored_as, "declaration": column.declaration}
        workspace.execute("release.add_column", None, **fields)
    if bool(old.columns) != bool(new.columns):
        workspace.execute("release.drop_row_index")
    view.define(workspace, readers)
