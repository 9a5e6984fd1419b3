"""Connections to the database that a command has located."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgveil.database.home import home
from pgveil.database.location import Location
from pgveil.errors import DatabaseError

OLDEST_SERVER = 14
_CONNECT_TIMEOUT = 10  # seconds
_KEEPALIVES = {"keepalives_idle": 60, "keepalives_interval": 10, "keepalives_count": 6}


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
        yield _with_defaults(location.conninfo)
        return
    from pgveil.database import embedded  # its imports would slow every other command

    with embedded.running(home()) as url:
        # Left unset, PGHOSTADDR would lead to some other server.
        yield _with_defaults(make_conninfo(url, hostaddr=""))


def describe(connection: psycopg.Connection[Any], location: Location) -> str:
    """A short name for the database in use, the same however it was located."""
    if location.embedded:
        return location.description
    info = connection.info
    return f"{info.dbname} on {info.host}:{info.port}"


def _with_defaults(conninfo: str) -> str:
    defaults: dict[str, Any] = {"fallback_application_name": "pgveil", **_KEEPALIVES}
    if "PGCONNECT_TIMEOUT" not in os.environ:
        defaults["connect_timeout"] = _CONNECT_TIMEOUT
    return make_conninfo("", **(defaults | conninfo_to_dict(conninfo)))


def _open(conninfo: str, location: Location) -> psycopg.Connection[Any]:
    try:
        return psycopg.connect(conninfo, autocommit=True, client_encoding="UTF8")
    except psycopg.Error as error:
        reason = str(error).splitlines()[0].removeprefix("connection failed: ").rstrip(".")
        raise DatabaseError(
            f"Cannot connect to {location.description}: {reason}. Check that the server is "
            "running and that the host, port, database, user and password are right."
        ) from None
