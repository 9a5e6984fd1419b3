"""Bringing the shared catalogue up to this version of pgveil."""

import io
import threading
from importlib.resources import files
from typing import Any

from psycopg import Connection, errors

from pgveil.database.statements import execute
from pgveil.errors import DatabaseError, InputError

HEAD = "0002"
"""The newest migration. Revisions are numbers, so a routine run need not load Alembic."""

_ALEMBIC = threading.Lock()  # it keeps its context in module variables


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
    if since is not None and not (
        len(since) == 4 and since.isdecimal() and "0001" <= since <= HEAD
    ):
        raise InputError(f"--since must be a revision from 0001 to {HEAD}.")
    from alembic import command
    from alembic.config import Config

    script = io.StringIO()
    config = Config(output_buffer=script)
    config.set_main_option("script_location", str(files("pgveil.migrations")).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, f"{since}:head" if since else "head", sql=True)
    return script.getvalue()


def upgrade(connection: Connection[Any]) -> None:
    if revision(connection) == HEAD:
        return
    try:
        with connection.transaction():
            if revision(connection):
                execute(connection, "catalogue.lock_schemas")
            if (since := revision(connection)) != HEAD:
                connection.execute(upgrade_script(since).encode())
    except (errors.UniqueViolation, errors.DuplicateSchema, errors.DuplicateTable):
        if revision(connection) != HEAD:  # otherwise another job has just created the catalogue
            raise
