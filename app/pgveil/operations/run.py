"""`pgveil run`: read the source, choose victims, delete, verify, publish."""

from dataclasses import replace
from pathlib import Path

from pgveil.catalogue import effect, jobs, releases
from pgveil.catalogue.releases import ReleaseRecord, last_release
from pgveil.catalogue.runs import OpenRun, history, recorded
from pgveil.database import job_notes
from pgveil.database.session import open_session
from pgveil.dataset import ledger
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.lock import locked
from pgveil.errors import HeldError
from pgveil.guarantees import readers
from pgveil.guarantees.holds import Review
from pgveil.guarantees.ledger_fits import previous_release
from pgveil.guarantees.recount import recount, recount_cuts
from pgveil.operations.finding import JobPath, find_job
from pgveil.patterns.named_policy import read_policy
from pgveil.progress import Clock, Listener
from pgveil.release.delete_and_merge import delete_victims, merge
from pgveil.release.reshape import freeze, reshape
from pgveil.release.view import View
from pgveil.sources.load import loading
from pgveil.summary import Summary


def run(
    job: JobPath,
    *,
    database: str | None = None,
    start_over: bool = False,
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
            readers.check_roles(session, spec.release)
            View(dataset, spec.name).check_name_is_free()
            with loading(dataset, spec, clock, start_over=start_over) as loaded:
                review = Review(named, job_file, loaded, last_release(dataset.job), start_over)
                summary = replace(blank_summary(review), warnings=record.warnings)
                _carry_out(review, summary, record, approve)
                summary.warnings += job_notes.warn_of_move(job_file, spec.name, session)
                record.finish(summary)
        release = last_release(dataset.job)
        assert release
        summary.warnings += job_notes.record(
            job_file, spec.name, session, dataset.job.secret, release.finished_at
        )
    return replace(summary, seconds=clock.seconds, phases=clock.phases)


def blank_summary(review: Review) -> Summary:
    name, dataset, source = review.job.name, review.loaded.dataset, review.loaded.source
    where = name, dataset.job.session.database, View(dataset, name).full_name()
    counts = source.transactions, source.items, source.rows, source.skipped
    return Summary(*where, review.named.hide.strategy, *counts)


def _vacuum_after_failure(dataset: Dataset) -> None:
    """A run that died may have left dead index entries of rows that this one will hide."""
    for last in history(dataset.job, 1, is_locked=False):
        if last.outcome not in ("published", "unchanged") and dataset.has(*ledger.TABLES):
            dataset.vacuum(ledger.TABLES)


def _carry_out(review: Review, summary: Summary, record: OpenRun, approve: str | None) -> None:
    """All of it happens in the load's transaction."""
    job, dataset, last = review.job, review.loaded.dataset, review.last
    previous = None if review.start_over else previous_release(review.loaded)
    view = View(dataset, job.name)
    granted_by_hand = view.granted_by_hand()
    if view.is_edited():
        summary.warnings.append("Someone had changed or dropped the view. It is restored.")
    summary.holds = review.holds_of_job(claim=True)
    rewritten = last and reshape(dataset, last.shape, start_over=review.start_over)
    ledger.create(dataset)
    summary.warnings += readers.check_readers(dataset, job.release)
    summary.warnings += readers.check_publications(dataset)
    if previous and _is_current(previous, review) and not summary.holds:
        effect.recall(summary, previous.effect)
        summary.outcome = "unchanged"
    else:
        _publish(review, previous and last_release(dataset.job), summary, record, approve)
    if rewritten:
        freeze(dataset)
    view.open_to(job.release.grant, granted_by_hand)
    releases.save_job_file(dataset.job, str(review.job_file))


def _is_current(last: ReleaseRecord, review: Review) -> bool:
    source = review.loaded.source
    then = last.source_digest, last.shape, last.policy_hash
    return not last.stale and then == (source.digest, source.shape, review.policy_hash)


def _publish(
    review: Review,
    previous: ReleaseRecord | None,
    summary: Summary,
    record: OpenRun,
    approve: str | None,
) -> None:
    from pgveil.operations.planning import Planning  # NumPy, which an idle night does not need

    dataset, source, clock = review.loaded.dataset, review.loaded.source, record.clock
    planning = Planning(review, previous, clock)
    decision = planning.decide(summary.strategy)
    codes = planning.adopt(decision, summary)
    if codes and str(approve).strip().lower() not in codes:
        raise HeldError(summary.holds, codes[0])
    if previous is None:
        summary.warnings.insert(0, _new_ledger(summary.database, review.last))
    with clock.phase("delete"):
        upcoming = delete_victims(dataset, has_ledger=bool(previous))
    with clock.phase("verify"):
        policy = planning.items.named.policy
        supports = recount(dataset, policy, upcoming)
        reported = {one.pattern for one in decision.shortfalls if one.dimension}
        recount_cuts(dataset, policy, upcoming, reported, has_ledger=bool(previous))
    summary.patterns = [
        replace(pattern, support_after=support)
        for pattern, support in zip(summary.patterns, supports, strict=True)
    ]
    with clock.phase("publish"):
        changes = merge(dataset, record.id, source.rows, has_ledger=bool(previous))
    summary.inserted, summary.removed = changes
    size = dataset.value("ledger.size")
    releases.save_release(dataset.job, record.id, source, size, effect.as_json(summary))
    same_input = previous and previous.source_digest == source.digest and not planning.change
    is_same = same_input and not any(changes) and not summary.holds
    summary.outcome = "unchanged" if is_same else "published"


def _new_ledger(database: str, last: ReleaseRecord | None) -> str:
    if last:
        return (
            "Starting over with a new ledger. Old and new copies of the release together reveal "
            "the patterns."
        )
    return (
        f"Starting a new ledger in {database}. Back it up: without it, a later release and this "
        "one together reveal the patterns."
    )
