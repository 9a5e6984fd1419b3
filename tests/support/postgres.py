"""Real PostgreSQL servers, databases and roles for tests."""

import os
import secrets
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, urlencode

import psycopg
import pytest
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from pgveil.database.embedded import server as embedded
from pgveil.database.embedded.instance import Instance
from pgveil.database.embedded.programs import program
from support import citus

CONTAINER_IMAGE = "postgres:18"


@dataclass(frozen=True)
class Role:
    name: str
    url: str


@dataclass
class Database:
    """A database of its own, whose owner is an ordinary role."""

    name: str
    owner: str
    url: str
    admin_url: str
    roles: list[str] = field(default_factory=list)

    def query(self, statement, params=None):
        """Run a statement as the owner, and return its rows."""
        return execute(self.url, statement, params)

    def admin(self, statement, params=None):
        """Run a statement as a superuser, and return its rows."""
        return execute(self.admin_url, statement, params)

    @cached_property
    def workers(self):
        """A superuser's connection string for each, on a Citus cluster."""
        return citus.workers(self.admin_url)

    def extension(self, name, schema="public"):
        if not self.query("SELECT 1 FROM pg_available_extensions WHERE name = %s", [name]):
            pytest.skip(f"this server lacks the extension {name}")
        self.admin(f"CREATE EXTENSION {name} SCHEMA {schema}")

    def role(self, prefix="reader"):
        """A new role that may log in, and nothing more."""
        role = _create_role(self.admin_url, prefix, self.name)
        self.roles.append(role.name)
        return role


class PrivateServer:
    """A server that one test has to itself, and may crash."""

    def __init__(self, folder):
        self._instance = Instance(folder)

    @property
    def url(self):
        """The superuser's URL."""
        return self._instance.url

    def start(self):
        if not self._instance.is_running():
            self._instance.start()

    def crash(self):
        """Stop with no checkpoint and no goodbye, so that the next start has to recover."""
        if self._instance.is_running():
            self._instance.stop("immediate")


def execute(url, statement, params=None):
    with psycopg.connect(url, autocommit=True, client_encoding="UTF8") as connection:
        cursor = connection.execute(statement, params)
        return cursor.fetchall() if cursor.description else []


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def client_program(name):
    """A pg_dump, pg_restore or psql that is new enough for any supported server."""
    return str(program(name))


def dump(url, *options):
    """pgveil's schemas, as the manual says to back them up."""
    pg_dump = [client_program("pg_dump"), "--no-owner", "--schema=pgveil", "--schema=released"]
    return subprocess.run([*pg_dump, *options, url], check=True, capture_output=True).stdout


def restore(url, script):
    """Load what pg_dump has written."""
    script = script.replace(b"SET transaction_timeout = 0;", b"")  # unknown before 17
    psql = [client_program("psql"), "-v", "ON_ERROR_STOP=1", url]
    subprocess.run(psql, input=script, check=True, capture_output=True)


def with_parameters(url, **parameters):
    """The URL with other values for some of libpq's parameters."""
    merged = conninfo_to_dict(url) | parameters
    user, name = (quote(merged.pop(key, ""), safe="") for key in ("user", "dbname"))
    password = f":{quote(merged.pop('password'), safe='')}" if "password" in merged else ""
    return f"postgresql://{user}{password}@/{name}?{urlencode(merged, quote_via=quote)}"


@contextmanager
def shared_server(folder):
    """A superuser's URL: the one given, else a container's, else an embedded server's."""
    with ExitStack() as stack:
        given = os.environ.get("PGVEIL_TEST_DATABASE_URL")
        if given == "citus":
            yield stack.enter_context(citus.containers())
        elif given and given != "embedded":
            yield given
        elif not given and _docker_runs():
            from testcontainers.postgres import PostgresContainer

            container = stack.enter_context(PostgresContainer(CONTAINER_IMAGE, driver=None))
            yield container.get_connection_url()
        else:
            yield stack.enter_context(embedded.running(folder))


@contextmanager
def fresh_database(server_url):
    """A `Database` on the server, dropped at the end with all its roles."""
    name, nodes = _unique("pgveil_test"), [server_url, *citus.workers(server_url)]
    template = citus.template(server_url) if nodes[1:] else "template1"
    admin_url, roles = with_parameters(server_url, dbname=name), []
    try:
        for node in nodes:
            execute(node, f"CREATE DATABASE {name} TEMPLATE {template}")
        owner = _create_role(admin_url, "job", name)
        roles.append(owner.name)
        for node in nodes:
            execute(node, f"ALTER DATABASE {name} OWNER TO {owner.name}")
        yield Database(name, owner.name, owner.url, admin_url, roles)
    finally:
        for node in nodes:
            execute(node, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        for node in nodes if roles else ():
            listed = sql.SQL(", ").join(map(sql.Identifier, roles))
            execute(node, sql.SQL("DROP ROLE IF EXISTS {}").format(listed))


@contextmanager
def private_server():
    """A running `PrivateServer`, which is gone at the end."""
    # A short path holds the socket itself, so the URL stays the same after a restart.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        server = PrivateServer(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.crash()


def _create_role(admin_url, prefix, dbname):
    name, password = _unique(prefix), secrets.token_hex(12)
    create = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
    execute(admin_url, create.format(sql.Identifier(name), password))
    return Role(name, with_parameters(admin_url, user=name, password=password, dbname=dbname))


def _unique(prefix):
    return f"{prefix}_{secrets.token_hex(5)}"


def _docker_runs():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException, OSError:
        return False
