"""Bringing the loaded source up to date with the job's source."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from psycopg.types.json import Jsonb

from pgveil.errors import DatabaseError, InputError
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.store import records
from pgveil.store.load_lines import load_lines
from pgveil.store.records import Loaded
from pgveil.store.relations import SourceRewrittenError, describe_source, read_relation, usable
from pgveil.store.tables import Tables
from pgveil.store.workspace import Workspace

_ATTEMPTS = 5


@contextmanager
def loading(
    workspace: Workspace, job: Job, clock: Clock, *, start_over: bool = False
) -> Iterator[Loaded]:
    """A transaction that starts by bringing the loaded source up to date."""
    for _ in range(_ATTEMPTS):
        with suppress(SourceRewrittenError), workspace.transaction():
            yield refresh(workspace, job, clock, start_over=start_over)
            return
    raise DatabaseError(
        f"The source was truncated or replaced {_ATTEMPTS} times while it was being opened. "
        "Try again once it is loaded."
    )


def refresh(workspace: Workspace, job: Job, clock: Clock, *, start_over: bool = False) -> Loaded:
    """Write what has changed since the last load, and leave its transactions in `pending`."""
    past = records.published(workspace)
    if past and past.time_zone and not start_over:  # in another zone, at::date would shift
        workspace.execute("session.set_time_zone", {"zone": past.time_zone})
    with clock.phase("load"):
        before = intact(workspace)
        if job.source.file:
            return _refresh_file(workspace, job, job.source.file, before, clock)
        relation, workspace.shape = describe_source(workspace, job)
        lines = read_relation(workspace, relation)
        tables = Tables(workspace, before)
        used = load_lines(tables, usable(workspace, relation, lines, job.source.ignore))
        return _close(tables, None, workspace.row("source.count", lines=lines)[0] - used)


def intact(workspace: Workspace) -> Loaded | None:
    """The last load, unless a crash or a failover has emptied its unlogged tables."""
    before = records.loaded(workspace)
    if before is None or not workspace.row("load.has_rows")[0]:
        return None
    workspace.shape = before.shape
    return before


def _refresh_file(
    workspace: Workspace, job: Job, path: Path, before: Loaded | None, clock: Clock
) -> Loaded:
    try:
        stamp = _stamp(path)
        fingerprint = _fingerprint(job, path)
        if before and before.fingerprint == fingerprint:
            return before
        from pgveil.store.load_file import load_file  # NumPy, which an idle night does not need

        tables, skipped = load_file(workspace, job, before, clock)
        unfinished = workspace.shape.positional and not _ends_with_line_break(path)
        if _stamp(path) != stamp:
            raise InputError(f"{path} changed while it was read. Try again once it is written.")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check source.file.") from None
    return _close(tables, fingerprint, skipped, unfinished)


def _ends_with_line_break(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4, 0))
        return file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 pads it with NUL


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _fingerprint(job: Job, path: Path) -> str:
    reading = (version("pgveil"), job.source.model_dump_json(), job.release.columns)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(repr(reading).encode())).hexdigest()


def _close(
    tables: Tables, fingerprint: str | None, skipped: int, unfinished: bool = False
) -> Loaded:
    workspace = tables.workspace
    digest, transactions, rows = workspace.row("load.totals")
    if not transactions:
        raise InputError("The source is empty: no row has both a key and an item. Check [source].")
    last = workspace.row("load.last_digest")[0] if unfinished else None
    if tables.before and tables.before.digest == digest:
        now = replace(
            tables.before, fingerprint=fingerprint, skipped=skipped, unfinished_digest=last
        )
    else:
        items = tables.close()
        now = Loaded(workspace.shape, fingerprint, digest, transactions, items, rows, skipped, last)
    if now != tables.before:
        saved = vars(now) | {"shape": Jsonb(now.shape.as_json())}
        workspace.execute("catalogue.save_source", saved)
    return now
