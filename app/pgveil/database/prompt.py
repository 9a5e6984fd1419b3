"""An interactive SQL prompt."""

import os
import signal
import subprocess

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgveil.database.connection import reaching
from pgveil.database.embedded_programs import program
from pgveil.database.location import Location


def prompt(location: Location) -> int:
    """Run psql on the database until the user leaves it, and return its exit code."""
    with reaching(location) as conninfo:
        parameters = conninfo_to_dict(conninfo)
        environment = dict(os.environ)
        # Any user can read another's command line.
        parameters.pop("sslpassword", None)
        if password := parameters.pop("password", None):
            environment["PGPASSWORD"] = str(password)
        command = [str(program("psql")), "--dbname", make_conninfo("", **parameters)]
        # Ctrl-C is for psql, which cancels the statement and carries on.
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            return subprocess.run(command, env=environment).returncode
        finally:
            signal.signal(signal.SIGINT, handler)
