"""Bringing the shared catalogue up to this version of pgveil."""

import io
import threading
from importlib.resources import files

from psycopg import errors
lazy from alembic import command
lazy from alembic.config import Config

from pgveil.database.session import Session
from pgveil.database.sql_log import logged
from pgveil.errors import DatabaseError, InputError

HEAD = "0007"
"""The newest migration. Revisions are numbers, so a routine run need not load Alembic."""

_ALEMBIC = threading.Lock()  # it keeps its context in module variables


def revision(session: Session) -> str | None:
    """The catalogue's revision, or None where pgveil has never run."""
    if not session.value("catalogue.exists"):
        return None
    found: str = session.value("catalogue.revision")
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
    script = io.StringIO()
    config = Config(output_buffer=script)
    config.set_main_option("script_location", str(files("pgveil.migrations")).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, f"{since}:head" if since else "head", sql=True)
    return script.getvalue()


def upgrade(session: Session) -> None:
    if revision(session) == HEAD:
        return
    try:
        with session.connection.transaction():
            if revision(session):
                session.execute("catalogue.lock_schemas")
            if (since := revision(session)) != HEAD:
                script = upgrade_script(since)
                with logged("migration", lambda: script):
                    session.connection.execute(script.encode())
    except errors.UniqueViolation, errors.DuplicateSchema, errors.DuplicateTable:
        if revision(session) != HEAD:  # otherwise another job has just created the catalogue
            raise
