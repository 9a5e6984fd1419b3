"""`pgveil audit`: what the published release costs, and what it still shows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from os import PathLike
from pathlib import Path

from psycopg.sql import Composable

from pgveil.auditing.findings import Audit
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.database.session import open_session
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import match_items
from pgveil.dataset.lock import locked
from pgveil.errors import InputError
from pgveil.guarantees.readers import outside_slices
from pgveil.job.model import Job
from pgveil.job.thresholds import option, parse_percentage, parse_threshold
from pgveil.operations.finding import JobPath, find_job, find_release, find_view, refuse_overwriting
from pgveil.operations.judging import Judge
from pgveil.patterns.named_policy import read_policy
from pgveil.progress import Clock, Listener
from pgveil.release.facts import published_facts
from pgveil.release.pool import Pool
from pgveil.release.view import View, views_of
from pgveil.shape import Column
from pgveil.sources.load import load
from pgveil.sources.loader import SnapshotTooOldError
from pgveil.sources.products import read_products
lazy from pgveil.auditing.page import Published, write_page


@dataclass(frozen=True)
class Audited:
    job: str
    database: str
    view: str
    partners: list[str]  # those whose views were judged together
    published_at: datetime
    run_seconds: float
    warnings: list[str]
    findings: Audit


def audit(
    job: JobPath,
    *,
    database: str | None = None,
    partner: str | None = None,
    min_support: int | str | None = None,
    min_confidence: str | None = None,
    html: str | PathLike[str] | None = None,
    progress: Listener | None = None,
) -> Audited:
    """Judge the view as it stands by the job file's targets. See `findings.verdict`.

    Of a job with partners, it judges all their views together, or else one partner's.
    """
    clock = Clock(progress)
    spec, location = find_job(job, database)
    named = read_policy(spec)
    if html is not None:
        refuse_overwriting(Path(html), job, spec)
    threshold = option("support", min_support, parse_threshold)
    confidence = option("confidence", min_confidence, parse_percentage)
    with open_session(location) as session:
        dataset, _ = find_release(session, spec.name)
        with locked(dataset.job), dataset.transaction():
            dataset, release = find_release(session, spec.name)  # a run may have ended since
            view = find_view(dataset, partner)
            rebuilt = _source_of(release, dataset, spec, clock)
            products = read_products(dataset, spec, named.product_columns)
            published = view.column("baskets.released_names") if rebuilt else None
            items = match_items(dataset, named, products, published)
            change = items.policy_change(release.source_transactions)
            judge = Judge.of(items, rebuilt, release.waiting_rows, has_ledger=True)
            judge = replace(
                judge,
                min_support=threshold or judge.min_support,
                min_confidence=confidence or judge.min_confidence,
            )
            shown = _as_it_stands(view)
            with clock.phase("audit"):
                findings = _judge(judge, shown)
            access = _access(dataset, spec)
            facts = None if html is None else published_facts(items, view, shown)
            pooled = [one.name for one in view.parts() if isinstance(view, Pool)]
            name, when = view.full_name(), release.finished_at
    seconds = round(sum(release.phases.values()), 3)
    warnings = _warnings(findings, bool(change)) + access
    if products.digest != release.products_digest:
        warnings.append("The product list has changed since the last run. The groups are today's.")
    if rebuilt and not partner and findings.rows + release.waiting_rows != release.counts["rows"]:
        warnings.append(
            "Newer data has been loaded, so the release's source was rebuilt from the ledger. It "
            f"has {findings.rows:,} rows where the run read {release.counts['rows']:,}, so the "
            "costs are approximate. Run the job for exact ones."
        )
    if html is not None and facts:
        write_page(findings, facts, Published(spec.name, when, seconds, warnings), Path(html))
    return Audited(spec.name, session.database, name, pooled, when, seconds, warnings, findings)


def _judge(judge: Judge, view: View) -> Audit:
    rows = view.compose("audit.view_rows")
    if view.slice:
        return judge.slice(view, rows, find_view(judge.items.dataset, None))
    parts = [_as_it_stands(part) for part in view.parts() if part.slice]
    return judge.whole(view, rows, [(part, part.compose("audit.view_rows")) for part in parts])


def _access(dataset: Dataset, job: Job) -> list[str]:
    views = [view for view in views_of(dataset) if view.name in job.audiences]
    return [f"{fact}. The next run will stop." for fact in outside_slices(dataset, job, views)]


def _as_it_stands(view: View) -> View:
    """With the columns that it has now, since someone may have redefined it."""
    shape = view.dataset.shape
    described = view.execute("audit.view_columns").description or []
    columns = tuple(Column(column.name) for column in described[len(shape.stored_row) :])
    shown = view.dataset.shaped(replace(shape, columns=columns))
    return view if isinstance(view, Pool) else replace(view, dataset=shown)


def _source_of(
    release: ReleaseRecord, dataset: Dataset, job: Job, clock: Clock
) -> Composable | None:
    """The rows that the release came from. None if they are the loaded source."""
    source, is_stale = dataset.intact_source(), release.stale
    if source is None:  # a crash has emptied it, and the list of pending transactions too
        is_stale = True
        with suppress(InputError, SnapshotTooOldError), dataset.connection.transaction():
            source = load(dataset, job, clock).source
    if source and (source.shape, source.digest) == (release.shape, release.source_digest):
        return None
    if is_stale:
        return dataset.compose("audit.source_from_ledger")
    return dataset.compose("audit.source_before_pending")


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
        warnings.append("Set mining.min_support for the misses cost and the losses.")
    return warnings
