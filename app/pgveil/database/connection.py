"""Connections to the database that a command has located."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

import psycopg
from psycopg import pq
from psycopg.conninfo import make_conninfo

from pgveil.database.embedded.environment import ENVIRONMENT_LOCK, without_libpq_variables
from pgveil.database.home import home
from pgveil.database.location import Location
from pgveil.errors import DatabaseError
lazy from pgveil.database.embedded import server as embedded

OLDEST_SERVER = 14
_DEFAULTS = {
    "fallback_application_name": "pgveil",
    "connect_timeout": "10",  # seconds
    "keepalives_idle": "60",
    "keepalives_interval": "10",
    "keepalives_count": "6",
}
# psycopg acts on these itself, and looks for them in the environment but not in a service file.
_READ_BY_PSYCOPG = ("connect_timeout", "host", "hostaddr", "port")


@contextmanager
def connect(location: Location) -> Iterator[psycopg.Connection[Any]]:
    """An autocommit connection, closed at the end of the block."""
    with reaching(location) as conninfo, closing(_open(conninfo, location)) as connection:
        major = connection.info.server_version // 10_000
        if major < OLDEST_SERVER:
            raise DatabaseError(
                f"{location.description} runs PostgreSQL {major}, and pgveil needs "
                f"{OLDEST_SERVER} or newer. Upgrade it, or name another server with --database."
            )
        yield connection


@contextmanager
def reaching(location: Location) -> Iterator[str]:
    """A libpq string that is good until the end of the block. It may hold a password."""
    if location.conninfo is not None:
        yield _with_defaults(location.conninfo, location)
        return
    with embedded.running(home()) as url:
        yield _with_defaults(url, location)


def environment_for(location: Location) -> AbstractContextManager[object]:
    """A short block in which the environment is as libpq should see it for this database."""
    return without_libpq_variables() if location.embedded else ENVIRONMENT_LOCK


def describe(connection: psycopg.Connection[Any], location: Location) -> str:
    """A short name for the database in use, the same however it was located."""
    if location.embedded:
        return location.description
    info = connection.info
    return f"{info.dbname} on {info.host}:{info.port}"


def _with_defaults(conninfo: str, location: Location) -> str:
    with environment_for(location):
        given = _given(conninfo)
    kept = {name: given[name] for name in (*_DEFAULTS, *_READ_BY_PSYCOPG) if name in given}
    return make_conninfo(conninfo, **(_DEFAULTS | kept))


def _given(conninfo: str) -> dict[str, str]:
    """What libpq makes of the string, the service file and the environment together."""
    # It tells this only of a connection. With such an sslmode, it gives up before opening a socket.
    unopened = pq.PGconn.connect_start(make_conninfo(conninfo, sslmode="invalid").encode())
    try:
        options = unopened.info
    finally:
        unopened.finish()
    return {one.keyword.decode(): one.val.decode(errors="replace") for one in options if one.val}


def _open(conninfo: str, location: Location) -> psycopg.Connection[Any]:
    try:
        with environment_for(location):
            return psycopg.connect(conninfo, autocommit=True, client_encoding="UTF8")
    except psycopg.Error as error:
        reason = str(error).splitlines()[0].removeprefix("connection failed: ").rstrip(".")
        raise DatabaseError(
            f"Cannot connect to {location.description}: {reason}. Check that the server is "
            "running and that the host, port, database, user and password are right."
        ) from None
