import socket
import subprocess
import sys

import pytest
from psycopg.conninfo import conninfo_to_dict

from pgveil.database import connection as connections
from pgveil.database.connection import connect, describe
from pgveil.database.location import locate
from pgveil.errors import DatabaseError
from support.jobs import command
from support.postgres import execute, fresh_database, with_parameters

PROMPT = """
from pgveil.database import location, prompt
raise SystemExit(prompt.prompt(location.locate(None, None)))
"""


def test_a_connection_is_named_and_closed(database):
    location = locate(database.url, None)
    with connect(location) as connection:
        assert connection.autocommit
        assert connection.execute("SHOW application_name").fetchone() == ("pgveil",)
        assert connection.info.encoding == "utf-8"
        assert connection.info.get_parameters()["connect_timeout"] == "10"
        name = describe(connection, location)
    assert connection.closed
    assert name.startswith(f"{database.name} on ")
    assert conninfo_to_dict(database.url)["password"] not in name


def test_the_users_own_timeout_stands(database):
    with connect(locate(with_parameters(database.url, connect_timeout=3), None)) as connection:
        assert connection.info.get_parameters()["connect_timeout"] == "3"


def define_service(folder, monkeypatch, **parameters):
    path = folder / "services.conf"
    path.write_text("[shop]\n" + "".join(f"{key}={value}\n" for key, value in parameters.items()))
    monkeypatch.setenv("PGSERVICEFILE", str(path))


@pytest.mark.parametrize(
    ("option", "timeout"), [(None, "33"), ("service=shop", "33"), ("connect_timeout=4", "4")]
)
def test_a_service_files_settings_stand(database, tmp_path, monkeypatch, option, timeout):
    own = {"connect_timeout": 33, "keepalives_idle": 7}
    define_service(tmp_path, monkeypatch, **conninfo_to_dict(database.url), **own)
    if option != "service=shop":
        monkeypatch.setenv("PGSERVICE", "shop")
    monkeypatch.setenv("PGCONNECT_TIMEOUT", "5")
    monkeypatch.setenv("PGHOST", f"{tmp_path}/a,{tmp_path}/b")  # the service's host comes first
    with connect(locate(option, None)) as connection:
        used = connection.info.get_parameters()
    names = ("connect_timeout", "keepalives_idle", "keepalives_count")
    assert [used[name] for name in names] == [timeout, "7", "6"]


def test_a_service_files_timeout_is_enforced(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host, port = silent.getsockname()
        define_service(tmp_path, monkeypatch, host=host, port=port, connect_timeout=2)
        monkeypatch.setenv("PGCONNECT_TIMEOUT", "600")
        done = command("status", "--database", "service=shop", timeout=60)
    assert "timeout expired" in done.stderr


def test_an_unreachable_server_is_explained():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        location = locate(f"postgresql://ann:hunter2@127.0.0.1:{deaf.getsockname()[1]}/shop", None)
        with pytest.raises(DatabaseError, match="server is running") as caught, connect(location):
            pass
    assert "hunter2" not in str(caught.value)


def test_an_old_server_is_refused(database, monkeypatch):
    monkeypatch.setattr(connections, "OLDEST_SERVER", 99)
    with pytest.raises(DatabaseError, match="needs 99"), connect(locate(database.url, None)):
        pass


def test_the_prompt_runs_statements_and_keeps_the_password_off_the_command_line(database):
    typed = "SELECT current_user;\n\\! ps -ww -o args= -p $PPID\n\\set ON_ERROR_STOP on\nSELEC;"
    done = subprocess.run(
        [sys.executable, "-c", PROMPT],
        env={"DATABASE_URL": database.url, "PATH": "/usr/bin:/bin"},
        input=typed,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3
    assert f" {database.owner}\n" in done.stdout
    assert "--dbname" in done.stdout
    assert conninfo_to_dict(database.url)["password"] not in done.stdout


def test_the_prompt_opens_the_embedded_server():
    done = subprocess.run(
        [sys.executable, "-c", PROMPT], input=b"SELECT 6 * 7;", capture_output=True, check=True
    )
    assert b" 42\n" in done.stdout


def test_the_test_database_belongs_to_an_ordinary_role(new_database, server_url):
    with new_database() as database:
        reader = database.role()
        powers = "SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE rolname = current_user"
        assert database.query(powers) == execute(reader.url, powers) == [(False,)]
    left = "SELECT rolname FROM pg_roles WHERE rolname = ANY(%s)"
    assert execute(server_url, left, [[database.owner, reader.name]]) == []


def test_a_private_server_comes_back_from_a_crash(private_server):
    with fresh_database(private_server.url) as database:
        database.query("CREATE TABLE kept AS SELECT 7")
        private_server.crash()
        with pytest.raises(DatabaseError), connect(locate(database.url, None)):
            pass
        private_server.start()
        assert database.query("TABLE kept") == [(7,)]
