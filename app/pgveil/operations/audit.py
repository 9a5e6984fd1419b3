"""`pgveil audit`: what the published release costs, and what it still shows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from os import PathLike
from pathlib import Path

from psycopg.sql import Composable

from pgveil.auditing.findings import Audit
from pgveil.auditing.metrics import assess
from pgveil.auditing.patterns import meets_targets
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.database.session import open_session
from pgveil.dataset import slices
from pgveil.dataset.audit_inputs import AuditInputs, read_audit_inputs
from pgveil.dataset.baskets import read_release
from pgveil.dataset.dataset import Dataset
from pgveil.dataset.items import Items, match_items
from pgveil.dataset.lock import locked
from pgveil.errors import InputError
from pgveil.job.model import Job
from pgveil.job.thresholds import option, parse_percentage, parse_threshold
from pgveil.mining.roll_up import UNNAMED, RollUp
from pgveil.operations.finding import JobPath, find_job, find_release, find_view, refuse_overwriting
from pgveil.patterns.named_policy import read_policy
from pgveil.policy import Threshold
from pgveil.progress import Clock, Listener
from pgveil.release.facts import published_facts
from pgveil.release.pool import Pool
from pgveil.release.view import View
from pgveil.shape import Column
from pgveil.slice import Slice
from pgveil.sources.load import load
from pgveil.sources.loader import SnapshotTooOldError
from pgveil.sources.products import read_products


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
            source = _less_waiting(dataset, rebuilt, release.waiting_rows)
            products = read_products(dataset, spec, named.product_columns)
            published = view.column("baskets.released_names") if rebuilt else None
            items = match_items(dataset, named, products, published)
            change = items.policy_change(release.source_transactions)
            with clock.phase("read baskets"):
                met = None
                if view.slice:
                    source = _source_of_slice(items, view, view.slice, source)
                    met = _met_in_whole(items, find_view(dataset, None))
                shown = _as_it_stands(view)
                rows = shown.compose("audit.view_rows")
                inputs = read_audit_inputs(shown.dataset, items, rows, source, has_ledger=True)
            facts = None if html is None else published_facts(items, view, shown)
            pooled = [one.name for one in view.parts() if isinstance(view, Pool)]
            name, when = view.full_name(), release.finished_at
    with clock.phase("audit"):
        findings = _assess(inputs, items, threshold, confidence, met)
    seconds = round(sum(release.phases.values()), 3)
    warnings = _warnings(findings, bool(change))
    if products.digest != release.products_digest:
        warnings.append("The product list has changed since the last run. The groups are today's.")
    if rebuilt and not partner and findings.rows + release.waiting_rows != release.counts["rows"]:
        warnings.append(
            "Newer data has been loaded, so the release's source was rebuilt from the ledger. It "
            f"has {findings.rows:,} rows where the run read {release.counts['rows']:,}, so the "
            "costs are approximate. Run the job for exact ones."
        )
    if html is not None and facts:
        from pgveil.auditing.page import Published, write_page

        write_page(findings, facts, Published(spec.name, when, seconds, warnings), Path(html))
    return Audited(spec.name, session.database, name, pooled, when, seconds, warnings, findings)


def audit_rows(items: Items, rows: Composable, waiting: int, *, has_ledger: bool) -> Audit:
    """Audit a release that is only planned, against the loaded source.

    `rows` has the key, the item and the released columns, under their names in pgveil's tables.
    With `has_ledger`, the transactions that the last release lacks count as one more night.
    """
    source = _less_waiting(items.dataset, None, waiting)
    return _assess(
        read_audit_inputs(items.dataset, items, rows, source, has_ledger=has_ledger), items
    )


def _assess(
    inputs: AuditInputs,
    items: Items,
    min_support: Threshold | None = None,
    min_confidence: Fraction | None = None,
    met_in_whole: list[bool] | None = None,
) -> Audit:
    policy, mining = items.named.policy, items.named.job.mining
    thresholds = min_support or mining.min_support, min_confidence or mining.min_confidence
    sides, roll_up = (inputs.source, inputs.release), items.roll_up(inputs.names)
    return assess(*sides, inputs.names, policy, *thresholds, inputs.details, roll_up, met_in_whole)


def _less_waiting(dataset: Dataset, source: Composable | None, waiting: int) -> Composable:
    """By default, of the loaded source."""
    rows = source or dataset.field("transaction_items")
    return dataset.compose("audit.without_waiting", rows=rows) if waiting else rows


def _source_of_slice(items: Items, view: View, part: Slice, source: Composable) -> Composable:
    dataset, loaded = items.dataset, items.dataset.intact_source()
    if loaded is None or loaded.shape != dataset.shape:
        raise InputError("The source's columns have changed since the last run. Run the job first.")
    lines = slices.rows_of(dataset, part, dataset.compose("audit.source_lines"), items.on_sale)
    view.execute("slice.find_source", rows=source, upcoming=lines)
    return dataset.field("tmp.sliced")


def _met_in_whole(items: Items, pool: View) -> list[bool]:
    """The targets are promised of all transactions, and not of any part."""
    baskets, names = read_release(pool)
    policy, numbers = items.named.policy, items.membership.numbers(names)
    roll_up = RollUp.of(
        names, lambda n: policy.names(numbers.get(n, ())) or [UNNAMED], policy.items
    )
    return meets_targets(roll_up(baskets), roll_up.names, policy)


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
