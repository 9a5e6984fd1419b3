"""`pgveil audit`: what the published release costs, and what it still shows."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from pgveil.auditing.findings import Audit
from pgveil.auditing.metrics import assess
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.database.session import open_session
from pgveil.dataset.baskets import read_both, read_release
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import match_items
from pgveil.dataset.lock import locked
from pgveil.errors import GuaranteeError, InputError
from pgveil.job.model import Job
from pgveil.job.thresholds import option, parse_percentage, parse_threshold
from pgveil.operations.finding import JobPath, find_job, find_release, refuse_overwriting
from pgveil.patterns.named_policy import read_policy
from pgveil.progress import Clock, Listener
from pgveil.sources.load import load
from pgveil.sources.loader import SnapshotTooOldError


@dataclass(frozen=True)
class Audited:
    job: str
    database: str
    view: str
    published_at: datetime
    run_seconds: float
    warnings: list[str]
    findings: Audit


def audit(
    job: JobPath,
    *,
    database: str | None = None,
    min_support: int | str | None = None,
    min_confidence: str | None = None,
    html: str | PathLike[str] | None = None,
    progress: Listener | None = None,
) -> Audited:
    """Judge the view as it stands by the job file's targets. See `findings.passed`."""
    clock = Clock(progress)
    spec, location = find_job(job, database)
    named = read_policy(spec)
    if html is not None:
        refuse_overwriting(Path(html), job, spec)
    threshold = option("support", min_support, parse_threshold) or spec.mining.min_support
    confidence = option("confidence", min_confidence, parse_percentage)
    with open_session(location) as session:
        view, _ = find_release(session, spec.name)
        with locked(view.dataset.job) as dataset, dataset.transaction():
            view, release = find_release(session, spec.name)  # a run may have ended since
            has_source = _has_source_of(release, dataset, spec, clock)
            items = match_items(view.dataset, named)
            change, policy = items.policy_change(release.source_transactions), items.named.policy
            with clock.phase("read baskets"):
                if not has_source:
                    released, names = read_release(view, items)
                    raise _moved_on(assess(released, released, names, policy, None))
                source, released, names = read_both(view, items)
            name, when = view.full_name(), release.finished_at
    with clock.phase("audit"):
        confidence = confidence or spec.mining.min_confidence
        findings = assess(source, released, names, policy, threshold, confidence)
    seconds = round(sum(release.phases.values()), 3)
    if html is not None:
        from pgveil.auditing.page import write_page

        write_page(
            findings, Path(html), job=spec.name, view=name, published_at=when, run_seconds=seconds
        )
    warnings = _warnings(findings, bool(change))
    return Audited(spec.name, session.database, name, when, seconds, warnings, findings)


def _has_source_of(release: ReleaseRecord, dataset: Dataset, job: Job, clock: Clock) -> bool:
    """Whether the loaded source is, or can be made, the one that the release came from."""
    wanted, source = (release.shape, release.source_digest), dataset.intact_source()
    if source is None or (source.shape, source.digest) != wanted:
        with suppress(InputError, SnapshotTooOldError), dataset.connection.transaction():
            source = load(dataset, job, clock).source
    return source is not None and (source.shape, source.digest) == wanted


def _moved_on(findings: Audit) -> InputError | GuaranteeError:
    situation = "The source has moved on since the last run, so the release's cost is unknown."
    if missed := [pattern.label for pattern in findings.patterns if not pattern.met]:
        return GuaranteeError(
            f"The release misses the targets of {', '.join(missed)}. {situation} Run the job."
        )
    return InputError(f"{situation} It meets its targets. Run the job, then audit it again.")


def _warnings(findings: Audit, policy_changed: bool) -> list[str]:
    warnings = []
    if policy_changed:
        warnings.append("The job file has changed since the last run. Its targets are today's.")
    if findings.invented_rows:
        warnings.append(
            f"The release has {findings.invented_rows:,} rows that the source lacks: someone has "
            "edited it. Run the job to mend it."
        )
    if findings.min_support is None:
        warnings.append("Set mining.min_support for the misses cost, the losses and the exposure.")
    return warnings
