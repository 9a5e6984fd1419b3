"""Migrations for a job's own tables, which Alembic does not see.

`pgveil.jobs.layout` says which of them a job has had. They run under the job's lock.
"""

from dataclasses import replace

from psycopg.sql import Identifier
from psycopg.types.json import Jsonb

from pgveil.database.locks import patiently
from pgveil.release import view
from pgveil.store import records
from pgveil.store.load import intact
from pgveil.store.records import Published
from pgveil.store.shape import Column, Shape
from pgveil.store.workspace import Workspace

LAYOUT = 2


def upgrade(workspace: Workspace) -> None:
    if workspace.row("layout.version")[0] < LAYOUT:
        patiently(workspace.connection, "upgrade the job's tables", lambda: _to_2(workspace))


def _to_2(workspace: Workspace) -> None:
    """Layout 1 forgot the rows that left, and spelt types as the user's search path showed them."""
    past, loaded = records.published(workspace), intact(workspace)
    if past and workspace.has("release") and workspace.has("ledger"):
        same_load = loaded and (loaded.shape, loaded.digest) == (past.shape, past.source_digest)
        _upgrade_release(workspace, past, bool(same_load))
    if loaded and past and loaded.shape == past.shape:
        _rename_columns(workspace, "lines", loaded.shape)
        workspace.execute("layout.save_source", {"shape": Jsonb(workspace.shape.as_json())})
    else:
        workspace.execute("layout.forget_source")
    workspace.execute("layout.save_version", {"layout": 2})
    workspace.execute("catalogue.make_private")


def _upgrade_release(workspace: Workspace, past: Published, same_load: bool) -> None:
    unedited = view.definition(workspace) == past.view_definition
    workspace.shape = _qualified(workspace, past.shape)
    _rename_columns(workspace, "release", past.shape)
    workspace.execute("ledger.create_departed")
    workspace.execute("release.watch_deletions")
    # It is not on record whether the file's last line was whole.
    unknown = same_load and past.shape.positional
    saved = {
        "shape": Jsonb(workspace.shape.as_json()),
        "definition": view.definition(workspace) if unedited else None,
        "unfinished_digest": workspace.row("load.last_digest")[0] if unknown else None,
    }
    workspace.execute("layout.save_release", saved)


def _qualified(workspace: Workspace, shape: Shape) -> Shape:
    table = {"table": workspace.table("release").as_string()}
    found = {
        Identifier(name).as_string(): (kind, collation)
        for name, kind, collation in workspace.execute("layout.release_columns", table)
    }
    columns = [Column(column.name, *found[stored.as_string()]) for stored, column in shape.stored()]
    width = len(shape.key)
    key, item, others = columns[:width], columns[width], columns[width + 1 :]
    return replace(shape, key=tuple(key), item=item, columns=tuple(others))


def _rename_columns(workspace: Workspace, table: str, old: Shape) -> None:
    for before, after in zip(old.columns, workspace.shape.columns, strict=True):
        if before != after:
            names = {"column": before.stored_as, "new_name": after.stored_as}
            workspace.execute("layout.rename_column", None, table=workspace.table(table), **names)
