"""Which database a command uses."""

import os
import re
from dataclasses import dataclass, field

import psycopg
from psycopg.conninfo import conninfo_to_dict

from pgveil.database.embedded.environment import ENVIRONMENT_LOCK
from pgveil.database.home import home
from pgveil.errors import InputError

_LIBPQ_VARIABLES = ("PGHOST", "PGSERVICE", "PGDATABASE")
_SQLALCHEMY_SCHEME = re.compile(r"^postgres(ql)?\+\w+://")
# An unescaped @ or / in a password makes libpq read the rest of it as a host or a database name,
# which messages would then show.
_SPILLED_PASSWORD = re.compile(r"^\w+://(?=[^/]*:)[^/@]*[/@][^?]*@")


@dataclass(frozen=True)
class Location:
    """A database, and a description of it that is safe to print."""

    description: str
    conninfo: str | None = field(default=None, repr=False)

    @property
    def embedded(self) -> bool:
        return self.conninfo is None


def locate(option: str | None, job_database: str | None) -> Location:
    """The option, else the job's database, else the environment's, else the embedded server."""
    if option is not None:
        return named_location(option, "--database")
    if job_database is not None:
        return named_location(job_database, "the job's `database`")
    if url := os.environ.get("DATABASE_URL"):
        return named_location(url, "DATABASE_URL")
    with ENVIRONMENT_LOCK:
        variables = [name for name in _LIBPQ_VARIABLES if os.environ.get(name)]
    if variables:
        return Location(f"the database named by {' and '.join(variables)}", "")
    return _embedded()


def _embedded() -> Location:
    return Location(f"the embedded server in {home()}")


def named_location(text: str, origin: str) -> Location:
    if text == "embedded":
        return _embedded()
    conninfo = _SQLALCHEMY_SCHEME.sub("postgresql://", text.strip())
    parameters = _parse(conninfo)
    if parameters is None:
        raise InputError(
            f"The value of {origin} is not a PostgreSQL connection string. Write "
            "postgresql://user@host:5432/name or 'host=... dbname=...'. "
            "In a URL's password, write @ as %40, / as %2F and % as %25."
        )
    return Location(f"{_summary(parameters)} (from {origin})", conninfo)


def _parse(conninfo: str) -> dict[str, str] | None:
    if not conninfo or _SPILLED_PASSWORD.match(conninfo):
        return None
    try:
        parameters = {key: str(value) for key, value in conninfo_to_dict(conninfo).items()}
    except psycopg.Error, UnicodeError:  # libpq's message quotes the string, password and all
        return None
    # In a URL that lacks its host, the password stands where the port should.
    return parameters if re.fullmatch(r"[\d,]*", parameters.get("port", "")) else None


def _summary(parameters: dict[str, str]) -> str:
    name = parameters.get("dbname", "the default database")
    if host := parameters.get("host") or parameters.get("hostaddr"):
        port = parameters.get("port")
        return f"{name} on {host}:{port}" if port else f"{name} on {host}"
    if service := parameters.get("service"):
        return f"service {service}"
    return name
