"""Bringing the shared catalogue up to this version of pgveil."""

import io
from importlib.resources import files
from typing import Any

from psycopg import Connection

from pgveil.database.statements import execute
from pgveil.errors import DatabaseError

HEAD = "0001"
"""The newest migration. Revisions are numbers, so a routine run need not load Alembic."""


def revision(connection: Connection[Any]) -> str | None:
    """The catalogue's revision, or None where pgveil has never run."""
    if not execute(connection, "catalogue.exists").fetchall()[0][0]:
        return None
    found: str = execute(connection, "catalogue.revision").fetchall()[0][0]
    if not found.isdecimal() or found > HEAD:
        raise DatabaseError(
            f"This database was set up by a newer pgveil (revision {found}; this one knows up to "
            f"{HEAD}). Upgrade pgveil."
        )
    return found


def upgrade_script(since: str | None = None) -> str:
    from alembic import command
    from alembic.config import Config

    script = io.StringIO()
    config = Config(output_buffer=script)
    config.set_main_option("script_location", str(files("pgveil.migrations")).replace("%", "%%"))
    command.upgrade(config, f"{since}:head" if since else "head", sql=True)
    return script.getvalue()


def upgrade(connection: Connection[Any]) -> None:
    if revision(connection) == HEAD:
        return
    with connection.transaction():
        execute(connection, "catalogue.lock_schemas")
        if (since := revision(connection)) != HEAD:  # another job may have got there first
            connection.execute(upgrade_script(since).encode())
