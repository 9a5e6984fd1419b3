"""The embedded server, which runs for as long as some command needs it.

Each command holds a lease: a locked file, which the operating system frees however the command
ends. The last to leave stops the server. If it is killed first, its watchdog does.
"""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pgveil.database.embedded.instance import Instance
from pgveil.database.home import home
from pgveil.errors import DatabaseError

# It waits for the end of a pipe before importing anything, so it costs a live command little.
_WATCHDOG = (
    "import sys; sys.stdin.read(); "
    "from pgveil.database.embedded.server import clean_up_after; clean_up_after(sys.argv[1])"
)
_KEEP = "keep"  # exists while the user wants the server left running


@contextmanager
def running(home: Path) -> Iterator[str]:
    """The URL of the server in `home`, which runs at least until the end of the block."""
    folder = _prepare(home)
    lease = FileLock(folder / f"{secrets.token_hex(8)}.lease", thread_local=False)
    with _start_watchdog(lease.lock_file) as watchdog:
        try:
            with _turn(folder) as instance:
                lease.acquire()
                if not instance.is_running():
                    (folder / _KEEP).unlink(missing_ok=True)
                    instance.start()
                url = instance.url
            yield url
        finally:
            lease.release()
            _stop_if_unused(folder)
            watchdog.kill()


def start() -> str:
    """Keep the server running until `stop`, and return its URL."""
    with running(home()) as url, _turn(_folder(home())):
        (_folder(home()) / _KEEP).touch()
        return url


def stop() -> None:
    """Stop the server now or, if commands are using it, when the last of them ends."""
    folder = _folder(home())
    if status() is not None:
        with _turn(folder):
            (folder / _KEEP).unlink(missing_ok=True)
        _stop_if_unused(folder)


def status() -> str | None:
    """The server's URL, if it is running."""
    folder = _folder(home())
    with _explained(folder):
        if not folder.is_dir():
            return None
    with _turn(folder) as instance:
        return instance.url if instance.is_running() else None


def clean_up_after(lease: str) -> None:
    """Do what the killed holder of a lease would have done on leaving."""
    folder = Path(lease).parent
    if folder.is_dir():
        with FileLock(lease):  # a dying process may close its pipe before it frees its locks
            pass
        _stop_if_unused(folder)


def _folder(home: Path) -> Path:
    return home / "server"


def _prepare(home: Path) -> Path:
    folder = _folder(home)
    with _explained(folder):
        home.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        if os.name == "posix":
            if folder.lstat().st_uid != os.geteuid():
                raise DatabaseError(
                    f"The embedded server in {home} belongs to another user. "
                    "Run pgveil as that user, or set PGVEIL_HOME to a folder of your own."
                )
            folder.chmod(0o700)  # a copy or a restored backup may have lost its permissions
    return folder


@contextmanager
def _turn(folder: Path) -> Iterator[Instance]:
    """Sole control of the server and its leases."""
    with _explained(folder), FileLock(folder / "turn.lock"):
        yield Instance(folder)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DatabaseError(
            f"Cannot use the embedded server in {folder.parent}: {error}. "
            "Set PGVEIL_HOME to a folder that you can write in, or name a server with --database."
        ) from error


def _start_watchdog(lease: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _WATCHDOG, lease],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # signals for the command's process group must miss it
    )


def _stop_if_unused(folder: Path) -> None:
    with _turn(folder) as instance:
        free = [lease for lease in folder.glob("*.lease") if not _is_held(lease)]
        for lease in free:
            lease.unlink(missing_ok=True)
        wanted = (folder / _KEEP).exists() or any(folder.glob("*.lease"))
        if not wanted and instance.is_running():
            instance.stop()


def _is_held(lease: Path) -> bool:
    try:
        with FileLock(lease, blocking=False):
            return False
    except Timeout:
        return True
