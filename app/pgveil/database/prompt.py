"""An interactive SQL prompt."""

import os
import shutil
import signal
import subprocess

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgveil.database.connection import connect, environment_for, reaching
from pgveil.database.embedded.programs import program
from pgveil.database.location import Location
from pgveil.errors import DatabaseError


def prompt(location: Location) -> int:
    """Run psql on the database until the user leaves it, and return its exit code."""
    with reaching(location) as conninfo:
        parameters = conninfo_to_dict(conninfo)
        with environment_for(location):
            environment = dict(os.environ)
        # Any user can read another's command line.
        parameters.pop("sslpassword", None)
        if password := parameters.pop("password", None):
            environment["PGPASSWORD"] = str(password)
        command = [_psql(location), "--dbname", make_conninfo("", **parameters)]
        # Ctrl-C is for psql, which cancels the statement and carries on.
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            return subprocess.run(command, env=environment).returncode
        finally:
            signal.signal(signal.SIGINT, handler)


def _psql(location: Location) -> str:
    """The bundled psql has no TLS, so for other servers an installed one comes first."""
    with connect(location) as connection:
        encrypted = connection.pgconn.ssl_in_use
    if not location.embedded and (installed := shutil.which("psql")):
        return installed
    if encrypted:
        raise DatabaseError(
            f"The connection to {location.description} is encrypted, which the bundled psql "
            "cannot do. Install PostgreSQL's client programs, or give a statement with -c."
        )
    return str(program("psql"))
