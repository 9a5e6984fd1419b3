"""What the catalogue remembers of a job's loaded source, its last release and its views."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from pgveil.catalogue.jobs import StoredJob
from pgveil.catalogue.schema import releases, runs, sources, views
from pgveil.shape import Shape
from pgveil.slice import Slice


@dataclass(frozen=True)
class SourceRecord:
    shape: Shape
    fingerprint: str | None  # of a file's bytes and of how the job reads them
    digest: Decimal  # of the content, however it was written
    transactions: int
    items: int
    rows: int
    skipped: int
    unfinished_digest: int | None  # of the last basket, if no line break ends it
    mark: dict[str, str] | None = None  # the latest value of source.changed, and of which source
    compared_at: datetime | None = None  # with source.changed: when all lines were last read


@dataclass(frozen=True)
class ReleaseRecord:
    run_id: int
    shape: Shape
    source_digest: Decimal
    source_transactions: int
    unfinished_digest: int | None
    ledger_size: int
    stale: bool  # any row may differ from the source, so the next run compares them all
    effect: dict[str, Any] = field(repr=False)
    job_file: str | None  # None, like the time zone, for a release of pgveil 0.1.0
    time_zone: str | None
    products_digest: str | None  # of the product list, if the groups needed one
    edited: bool  # someone else has written to its tables
    changes_since: dict[str, int]  # for each table, the run after which its changes are logged
    recounted_at: datetime | None  # when all its rows were last counted
    # The rest is of the run that published it.
    policy_hash: str
    finished_at: datetime
    phases: dict[str, float]
    counts: dict[str, int]

    @property
    def waiting_rows(self) -> int:
        return self.counts.get("waiting_rows", 0)

    @property
    def published_rows(self) -> int:
        return self.counts["rows"] - self.counts["deletions"] - self.waiting_rows


@dataclass(frozen=True)
class ViewRecord:
    name: str
    definition: str
    readers: list[str]
    slice: Slice | None  # None for a view of the whole release


def loaded_source(job: StoredJob) -> SourceRecord | None:
    return next(iter(job.records(SourceRecord, job.select(sources))), None)


def save_source(job: StoredJob, source: SourceRecord) -> None:
    job.delete(sources)
    job.insert(sources, **vars(source))


def last_release(job: StoredJob) -> ReleaseRecord | None:
    of_run = runs.c.policy_hash, runs.c.finished_at, runs.c.phases, runs.c.counts
    query = job.select(releases, releases, *of_run).where(runs.c.id == releases.c.run_id)
    return next(iter(job.records(ReleaseRecord, query)), None)


def save_release(job: StoredJob, run: int, source: SourceRecord, **values: object) -> None:
    job.delete(releases)
    job.insert(
        releases,
        run_id=run,
        shape=source.shape,
        source_digest=source.digest,
        source_transactions=source.transactions,
        unfinished_digest=source.unfinished_digest,
        stale=False,
        time_zone=sa.func.current_setting("TimeZone"),
        **values,
    )


def save_job_file(job: StoredJob, path: str) -> None:
    job.update(releases, releases.c.job_file.is_distinct_from(path), job_file=path)


def save_changes_since(job: StoredJob, runs: dict[str, int]) -> None:
    job.update(releases, changes_since=runs)


def mark_stale(job: StoredJob) -> None:
    job.update(releases, stale=True)


def published_views(job: StoredJob) -> dict[str, ViewRecord]:
    return {
        view.name: view
        for view in job.records(ViewRecord, job.select(views).order_by(views.c.name))
    }


def save_view(job: StoredJob, view: ViewRecord) -> None:
    if published_views(job).get(view.name) != view:
        job.delete(views, views.c.name == view.name)
        job.insert(views, **vars(view))


def forget_view(job: StoredJob, name: str) -> None:
    job.delete(views, views.c.name == name)


def is_anothers_view(job: StoredJob, name: str) -> bool:
    query = sa.select(views.c.job_id).where(views.c.name == name, views.c.job_id != job.id)
    return job.session.core(query).first() is not None
