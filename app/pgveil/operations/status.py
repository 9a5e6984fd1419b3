"""`pgveil status`: the loaded source, the current release and past runs."""

from dataclasses import dataclass
from datetime import datetime

from pgveil.database import home
from pgveil.operations.session import JobPath, find_name, open_session
from pgveil.release.view import definition, readers_of, view_name
from pgveil.store import records
from pgveil.store.workspace import Workspace


@dataclass(frozen=True)
class SourceStatus:
    transactions: int
    items: int
    rows: int
    skipped_rows: int


@dataclass(frozen=True)
class ReleaseStatus:
    view: str
    run: int
    published_at: datetime
    deletions: int
    ledger_size: int
    readers: list[str]
    current: bool  # it comes from the loaded source, and nobody has written to it since


@dataclass(frozen=True)
class RunStatus:
    run: int
    started_at: datetime
    finished_at: datetime | None
    outcome: str
    policy_hash: str
    counts: dict[str, int] | None
    phases: dict[str, float] | None
    error: str | None
    warnings: list[str]
    holds: list[dict[str, str]]  # each with its reason and its message
    approval: str | None  # the code of those holds
    approved_by: str | None
    approved_at: datetime | None


@dataclass(frozen=True)
class JobStatus:
    name: str
    source: SourceStatus | None
    release: ReleaseStatus | None
    runs: list[RunStatus]  # newest first


@dataclass(frozen=True)
class Status:
    database: str
    jobs: list[JobStatus]


def status(job: JobPath | None = None, *, database: str | None = None, runs: int = 10) -> Status:
    """Of one job, given by its file or its name, or of all jobs in the database."""
    name, location = find_name(job, database)
    if location.embedded and not (home.home() / "server" / "data").exists():
        return Status(location.description, [])
    with open_session(location) as session:
        return Status(session.database, [_of(one, runs) for one in session.workspaces(name)])


def _of(workspace: Workspace, runs: int) -> JobStatus:
    loaded, past = records.loaded(workspace), records.published(workspace)
    source = release = None
    if loaded:
        source = SourceStatus(loaded.transactions, loaded.items, loaded.rows, loaded.skipped)
    if past:
        release = ReleaseStatus(
            view_name(workspace),
            past.run,
            past.published_at,
            past.effect["deletions"],
            past.ledger_size,
            sorted(readers_of(workspace)),
            current=not past.stale
            and (past.source_digest, past.view_definition)
            == (loaded and loaded.digest, definition(workspace)),
        )
    history = [RunStatus(*row) for row in workspace.execute("catalogue.runs", {"limit": runs})]
    return JobStatus(workspace.name, source, release, history)
