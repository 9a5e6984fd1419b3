"""Bringing the loaded source up to date with the job's source."""

import hashlib
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from psycopg.types.json import Jsonb

from pgveil.errors import InputError
from pgveil.job.model import Job
from pgveil.progress import Clock
from pgveil.store import records
from pgveil.store.load_lines import load_lines
from pgveil.store.records import Loaded
from pgveil.store.relations import describe_source, read_relation, usable
from pgveil.store.tables import Tables
from pgveil.store.workspace import Workspace


def refresh(workspace: Workspace, job: Job, clock: Clock) -> Loaded:
    """Write what has changed since the last load, and leave its transactions in `pending`."""
    with clock.phase("load"):
        before = intact(workspace)
        if job.source.file:
            return _refresh_file(workspace, job, job.source.file, before, clock)
        relation, workspace.shape = describe_source(workspace, job)
        tables = Tables(workspace, before)
        lines = read_relation(workspace, relation)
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
        if _stamp(path) != stamp:
            raise InputError(f"{path} changed while it was read. Try again once it is written.")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check source.file.") from None
    return _close(tables, fingerprint, skipped)


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _fingerprint(job: Job, path: Path) -> str:
    reading = (version("pgveil"), job.source.model_dump_json(), job.release.columns)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(repr(reading).encode())).hexdigest()


def _close(tables: Tables, fingerprint: str | None, skipped: int) -> Loaded:
    workspace = tables.workspace
    digest, transactions, rows = workspace.row("load.totals")
    if not transactions:
        raise InputError("The source is empty: no row has both a key and an item. Check [source].")
    if tables.before and tables.before.digest == digest:
        now = replace(tables.before, fingerprint=fingerprint, skipped=skipped)
    else:
        items = tables.close()
        now = Loaded(workspace.shape, fingerprint, digest, transactions, items, rows, skipped)
    if now != tables.before:
        saved = asdict(now)
        workspace.execute("catalogue.save_source", saved | {"shape": Jsonb(saved["shape"])})
    return now
