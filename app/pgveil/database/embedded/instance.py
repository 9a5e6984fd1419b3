"""One PostgreSQL data folder, and starting and stopping its server."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote, urlencode
lazy import fcntl

from psycopg import pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgveil.database.embedded.environment import without_libpq_variables
from pgveil.database.embedded.programs import MAJOR, as_account, server_account, server_program
from pgveil.errors import DatabaseError

_POSIX = os.name == "posix"
_SUPERUSER = "pgveil"
_SOCKET_PORT = 5432  # only part of the socket's name
_SOCKET_FOLDER_LENGTH = 85  # bytes; with the name, a socket's path must fit in 103
_PATIENCE = 300  # seconds; recovery from a crash in a large load takes a while
_DESCRIPTORS = Path("/proc/self/fd")
_INITDB_OPTIONS = (f"--username={_SUPERUSER}", "--encoding=UTF8", "--locale=C", "--auth=trust")
_SETTINGS = {
    # With no replica to feed, a bulk load is synced once instead of written twice.
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "max_wal_size": "2GB",
    "maintenance_work_mem": "256MB",
    # Statements and error details can name pattern items.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Instance:
    """A server that keeps everything in `folder`, which must be private to the current user.

    It listens on a socket in a private folder or, without `sockets`, on the loopback address with
    a password. Callers take turns: no method may run in two processes at once.
    """

    def __init__(self, folder: Path, *, sockets: bool = _POSIX) -> None:
        self._folder = folder
        self._sockets = sockets
        self._account = server_account()
        self._data = folder / "data"
        self._log = folder / "server.log"
        self._url = folder / "url"
        self._descriptors: list[int] = []

    @property
    def url(self) -> str:
        """The superuser's URL since the last start."""
        return self._url.read_text("ascii")

    def is_running(self) -> bool:
        """Whether the server accepts connections, once any start or stop under way has ended."""
        for _ in self._waiting("answer"):
            if not self._has_processes():
                return False
            if self._answers():
                break
        return True

    def start(self) -> None:
        """Start a server that is not running, creating its data the first time."""
        if not self._data.exists():
            with ExitStack() as stack:
                self._create(stack)
        self._check_version()
        self._forget_address()
        with ExitStack() as stack:
            address = self._listen_on_socket(stack) if self._sockets else self._listen_on_loopback()
            self._configure(_SETTINGS | address)
            if _POSIX:  # no process is left, but after a reboot another may have the old one's id
                (self._data / "postmaster.pid").unlink(missing_ok=True)
            self._run("pg_ctl", "start", f"--timeout={_PATIENCE}", data=self._data, marked=True)

    def stop(self, mode: str = "fast") -> None:
        """Stop a running server in one of pg_ctl's modes."""
        # pg_ctl itself would look only ten times a second.
        self._run("pg_ctl", "stop", "--no-wait", f"--mode={mode}", data=self._data, marked=False)
        for _ in self._waiting("stop"):
            if not self._has_processes():
                break
        self._forget_address()

    def _create(self, stack: ExitStack) -> None:
        """Build the data under another name, so that an interruption leaves none."""
        draft = self._folder / "data.new"
        self._make_server_folder(draft)
        options = list(_INITDB_OPTIONS)
        if not self._sockets:
            password = self._folder / "password"
            password.write_text(secrets.token_hex(24), "ascii")
            self._hand_over(password)
            reachable = stack.enter_context(self._reachable(password))
            options += ["--auth=scram-sha-256", f"--pwfile={reachable}"]
        self._run("initdb", *options, "--no-instructions", data=draft, marked=True)
        with (draft / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write("include 'pgveil.conf'\n")
            settings.flush()
            os.fsync(settings.fileno())
        draft.rename(self._data)

    def _check_version(self) -> None:
        found = (self._data / "PG_VERSION").read_text("ascii").strip()
        if found != str(MAJOR):
            raise DatabaseError(
                f"{self._data} holds data of PostgreSQL {found}, and this pgveil embeds {MAJOR}. "
                "Use the pgveil that made it, or move it over with pg_dump."
            )

    def _configure(self, settings: dict[str, str]) -> None:
        path = self._data / "pgveil.conf"
        path.unlink(missing_ok=True)  # root must not follow a link in the account's folder
        with path.open("xb") as file:
            for name, value in settings.items():
                escaped = value.replace("\\", "\\\\").replace("'", "''")
                file.write(os.fsencode(f"{name} = '{escaped}'\n"))
        self._hand_over(path)

    def _listen_on_socket(self, stack: ExitStack) -> dict[str, str]:
        folder = self._folder / "socket"
        if not _suits_socket(folder):
            folder = Path(tempfile.mkdtemp(prefix="pgveil-", dir="/tmp"), "socket")
        self._record_address(host=str(folder), port=_SOCKET_PORT)
        self._make_server_folder(folder)
        reachable = stack.enter_context(self._reachable(folder))
        return {
            "listen_addresses": "",
            "port": str(_SOCKET_PORT),
            "unix_socket_directories": f'"{reachable}"',
        }

    def _listen_on_loopback(self) -> dict[str, str]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            host, port = probe.getsockname()
        password = (self._folder / "password").read_text("ascii")
        self._record_address(host=host, port=port, password=password)
        return {"listen_addresses": host, "port": str(port), "unix_socket_directories": ""}

    def _record_address(self, **address: str | int) -> None:
        query = urlencode(address, quote_via=quote, safe="/")
        self._url.write_text(f"postgresql://{_SUPERUSER}@/postgres?{query}", "ascii")

    def _forget_address(self) -> None:
        if self._sockets and self._url.exists():
            folder = Path(str(conninfo_to_dict(self.url).get("host", "")))
            if folder.parent.parent == Path("/tmp") and folder.parent != self._folder:
                shutil.rmtree(folder.parent, ignore_errors=True)
        self._url.unlink(missing_ok=True)

    def _answers(self) -> bool:
        if not self._url.exists():
            return False
        conninfo = make_conninfo(self.url, connect_timeout=5)
        with without_libpq_variables():
            return pq.PGconn.ping(conninfo.encode()) == pq.Ping.OK

    def _has_processes(self) -> bool:
        if not _POSIX:
            status = [str(server_program("pg_ctl", None)), "status", f"--pgdata={self._data}"]
            return subprocess.run(status, capture_output=True).returncode == 0
        try:
            with self._mark():
                return False
        except BlockingIOError:
            return True

    def _waiting(self, action: str) -> Iterator[None]:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            yield
            time.sleep(0.005)
        raise DatabaseError(
            f"The embedded server did not {action} in {_PATIENCE} seconds. See {self._log}."
        )

    def _run(self, name: str, *arguments: str, data: Path, marked: bool) -> None:
        with ExitStack() as stack:
            if marked and _POSIX:
                stack.enter_context(self._mark())
            reachable = stack.enter_context(self._reachable(data))
            log = stack.enter_context(self._log.open("wb" if marked else "ab"))
            done = subprocess.run(
                [server_program(name, self._account), *arguments],
                env=_environment(PGDATA=str(reachable)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=self._descriptors,
                start_new_session=True,
                **as_account(self._account),
            )
        if done.returncode:
            last_lines = self._log.read_text("utf-8", "replace").strip().splitlines()[-6:]
            advice = "Mend that, set PGVEIL_HOME to another folder, or use --database."
            raise DatabaseError(" ".join(["The embedded server failed:", *last_lines, advice]))

    @contextmanager
    def _mark(self) -> Iterator[None]:
        """Hold a lock that the server's processes inherit. Unlike their ids, it is never stale."""
        with self._inherited(self._folder / "alive", os.O_CREAT) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield

    @contextmanager
    def _reachable(self, path: Path) -> Iterator[Path]:
        """A path to the same place that works for the server's account.

        The account may not pass through root's folders. Handed an open descriptor, it reaches
        this one place, and the data stays where only root can get at it.
        """
        if self._account is None:
            yield path
        elif _DESCRIPTORS.is_dir():
            with self._inherited(path) as descriptor:
                yield _DESCRIPTORS / str(descriptor)
        else:
            raise DatabaseError(
                "On this system root cannot use the embedded server. "
                "Run pgveil as an ordinary user, or name a server with --database."
            )

    @contextmanager
    def _inherited(self, path: Path, flags: int = 0) -> Iterator[int]:
        """Open a descriptor that programs started in the block receive."""
        self._descriptors.append(os.open(path, os.O_RDONLY | flags, 0o600))
        try:
            yield self._descriptors[-1]
        finally:
            os.close(self._descriptors.pop())

    def _make_server_folder(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(0o700)
        self._hand_over(folder)

    def _hand_over(self, path: Path) -> None:
        if self._account is not None:
            os.chown(path, self._account.uid, self._account.gid, follow_symlinks=False)


def _suits_socket(folder: Path) -> bool:
    """Whether the path is short and plain enough; libpq, for one, splits a host at commas."""
    path = str(folder)
    plain = path.isascii() and path.isprintable() and not set(path) & set(',"')
    return plain and len(path) <= _SOCKET_FOLDER_LENGTH


def _environment(**variables: str) -> dict[str, str]:
    """No more than the programs need: the user's variables may hold passwords or other ports."""
    kept = {
        name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "COMSPEC") if name in os.environ
    }
    return kept | {"TZ": "UTC", "LC_ALL": "C"} | variables
