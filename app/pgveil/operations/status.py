"""`pgveil status`: the loaded source, the current release and past runs."""

from dataclasses import dataclass
from datetime import datetime

from pgveil.catalogue import jobs
from pgveil.catalogue.releases import last_release, loaded_source
from pgveil.catalogue.runs import RunRecord, history
from pgveil.database import home
from pgveil.database.cluster import Distribution
from pgveil.database.session import open_session
from pgveil.dataset import edits
from pgveil.dataset.dataset import Dataset
from pgveil.operations.finding import JobPath, find_name
from pgveil.release.pool import Pool
from pgveil.release.view import View


@dataclass(frozen=True)
class SourceStatus:
    transactions: int
    items: int
    rows: int
    skipped_rows: int
    compared_at: datetime | None  # with source.changed: the last full comparison


@dataclass(frozen=True)
class PartnerStatus:
    partner: str
    view: str
    readers: list[str]
    columns: list[str]


@dataclass(frozen=True)
class ReleaseStatus:
    view: str
    run: int
    published_at: datetime
    deletions: int
    ledger_size: int
    readers: list[str]
    current: bool  # it comes from the loaded source, and nobody has written to it since
    waiting_rows: int
    partners: list[PartnerStatus]


@dataclass(frozen=True)
class JobStatus:
    name: str
    source: SourceStatus | None
    release: ReleaseStatus | None
    runs: list[RunRecord]  # newest first
    distribution: Distribution | None  # on a cluster


@dataclass(frozen=True)
class Status:
    database: str
    jobs: list[JobStatus]
    suggestion: str = ""  # if no job has the name that was given, and one has a similar name


def status(job: JobPath | None = None, *, database: str | None = None, runs: int = 10) -> Status:
    """Of one job, given by its file or its name, or of all jobs in the database."""
    name, location = find_name(job, database)
    if location.embedded and not (home.home() / "server" / "data").exists():
        return Status(location.description, [])
    with open_session(location) as session:
        found = [_of(Dataset(one), runs) for one in jobs.find(session, name)]
        suggestion = jobs.nearest_name(session, name) if name and not found else ""
        return Status(session.database, found, suggestion)


def _of(dataset: Dataset, runs: int) -> JobStatus:
    job, pool = dataset.job, Pool(dataset, dataset.job.name)
    loaded, last = loaded_source(job), last_release(job)
    source = release = None
    if loaded:
        source = SourceStatus(
            loaded.transactions, loaded.items, loaded.rows, loaded.skipped, loaded.compared_at
        )
    if last:
        same_source = loaded is not None and last.source_digest == loaded.digest
        is_edited = edits.are_noted(dataset) or pool.is_edited()
        release = ReleaseStatus(
            pool.full_name(),
            last.run_id,
            last.finished_at,
            last.effect["deletions"],
            last.ledger_size,
            sorted({role for view in pool.parts() for role in view.readers()}),
            current=same_source and not last.stale and not is_edited,
            waiting_rows=last.waiting_rows,
            partners=[_partner(view) for view in pool.parts() if view.slice],
        )
    past_runs = history(job, runs, is_locked=dataset.value("job.is_locked"))
    distribution = job.cluster.distribution(loaded.shape) if job.cluster and loaded else None
    return JobStatus(job.name, source, release, past_runs, distribution)


def _partner(view: View) -> PartnerStatus:
    columns = [column.name for _, column in view.dataset.shape.stored]
    return PartnerStatus(view.name, view.full_name(), sorted(view.readers()), columns)
