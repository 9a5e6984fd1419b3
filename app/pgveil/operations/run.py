"""`pgveil run`: read the source, choose victims, delete, verify, publish."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psycopg

from pgveil.catalogue import effect, jobs, releases
from pgveil.catalogue.releases import last_release
from pgveil.catalogue.runs import OpenRun, history, recorded
from pgveil.database import job_notes
from pgveil.database.session import open_session
from pgveil.dataset import ledger
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.lock import locked
from pgveil.errors import GuaranteeError
from pgveil.guarantees import readers
from pgveil.guarantees.holds import Review
from pgveil.guarantees.ledger_fits import previous_release
from pgveil.operations.finding import JobPath, find_job
from pgveil.operations.publishing import is_current, publish
from pgveil.patterns.named_policy import read_policy
from pgveil.progress import Clock, Listener
from pgveil.release import partners, shards
from pgveil.release.change_log import ChangeLog
from pgveil.release.reshape import reshape
from pgveil.release.subscribers import Subscribers
from pgveil.release.table import freeze
from pgveil.release.view import View, views_of
from pgveil.sources.load import loading
from pgveil.summary import Summary


def run(
    job: JobPath,
    *,
    database: str | None = None,
    start_over: bool = False,
    full: bool = False,
    approve: str | None = None,
    progress: Listener | None = None,
) -> Summary:
    """Publish the release of a job file. On any error, the last release stands as it was.

    `approve` is the code of a `HeldError`, or of a plan with the same holds.
    """
    clock, job_file = Clock(progress), Path(job).resolve()
    spec, location = find_job(job, database)
    named = read_policy(spec)
    with open_session(location) as session, locked(jobs.register(session, spec.name)) as dataset:
        _vacuum_after_failure(dataset)
        with recorded(dataset.job, named.hash(dataset.job.secret), clock) as record:
            readers.check_roles(session, spec)
            for name in spec.audiences:
                View(dataset, name).check_name_is_free()
            with loading(dataset, spec, clock, start_over=start_over, full=full) as loaded:
                review = Review.of(named, job_file, loaded, start_over)
                summary = replace(review.blank_summary(), run=record.id, warnings=record.warnings)
                _carry_out(review, summary, record, approve)
                summary.warnings += job_notes.warn_of_move(job_file, spec.name, session)
                record.finish(summary)
        if summary.already_out:
            _vacuum_views(dataset)
        release = last_release(dataset.job)
        assert release
        summary.warnings += job_notes.record(
            job_file, spec.name, session, dataset.job.secret, release.finished_at
        )
    return replace(summary, seconds=clock.seconds, phases=clock.phases)


def _vacuum_after_failure(dataset: Dataset) -> None:
    """A run that died may have left dead index entries of rows that this one will hide."""
    for last in history(dataset.job, 1, is_locked=False):
        if last.outcome not in ("published", "unchanged") and dataset.has(*ledger.TABLES):
            _vacuum_views(dataset)


def _vacuum_views(dataset: Dataset) -> None:
    tables = (view.dataset.release for view in views_of(dataset))
    with suppress(psycopg.Error):  # the work is committed, and autovacuum can do this later
        dataset.vacuum(filter(dataset.has, tables), thoroughly=True)


def _carry_out(review: Review, summary: Summary, record: OpenRun, approve: str | None) -> None:
    """All of it happens in the load's transaction."""
    job, dataset, last = review.job, review.loaded.dataset, review.last
    previous = None if review.start_over else previous_release(review.loaded)
    views = review.views()
    subscribers = Subscribers.of(dataset)
    granted_by_hand = {view.name: view.granted_by_hand() for view in views}
    edited = [view.full_name() for view in views if view.is_edited()]
    summary.warnings += [
        f"Someone had changed or dropped the view {name}. It is restored." for name in edited
    ]
    summary.warnings += review.warnings
    summary.holds = review.holds_of_job(claim=True)
    rewritten = reshape(dataset, last.shape if last else None, start_over=review.start_over)
    ledger.create(dataset)
    shards.close_to_others(dataset)
    summary.warnings += _check_readers(review)
    if previous and is_current(previous, review) and not summary.holds:
        effect.recall(summary, previous.effect)
        summary.outcome, views = "unchanged", views_of(dataset)
    else:
        log = ChangeLog(
            record.id, previous and replace(previous, edited=previous.edited or bool(edited))
        )
        views = publish(
            review, previous and last_release(dataset.job), summary, record, approve, log
        )
    if rewritten:
        freeze(dataset)
    partners.switch_views(dataset, views)
    for view in views:
        view.open_to(job.audiences[view.name].grant, granted_by_hand[view.name])
    shards.close_to_others(dataset)
    shards.open_to_readers(dataset)
    summary.warnings += readers.check_partners(dataset, job, views)
    summary.warnings += [*subscribers.left_behind(dataset), *subscribers.stuck(dataset)]
    releases.save_job_file(dataset.job, str(review.job_file))


def _check_readers(review: Review) -> list[str]:
    job, dataset, findings = review.job, review.loaded.dataset, review.loaded.findings
    warnings = []
    for audience in job.audiences.values():
        may_read = () if job.source.database else audience.may_read
        warnings += readers.check_readers(dataset, audience, may_read)
    readers.check_workers(dataset, job, [one.name for one in findings.origins])
    for bypass in findings.bypasses:
        raise GuaranteeError(bypass)
    return warnings + readers.check_publications(dataset)
