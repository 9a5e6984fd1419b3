"""`pgveil plan --html`: the audit of a release that has not gone out."""

from datetime import UTC, datetime
from pathlib import Path

from pgveil.auditing.page import Planned, write_page
from pgveil.dataset import slices
from pgveil.dataset.items import Items
from pgveil.guarantees.holds import Review
from pgveil.operations.judging import Judge
from pgveil.release.facts import planned_facts
from pgveil.release.view import View
from pgveil.summary import Summary


def write_plan_page(
    path: Path,
    review: Review,
    items: Items,
    views: list[View],
    summary: Summary,
    below: int | str | None,
    strategy: str | None,
) -> None:
    """Call it in the plan's transaction, once the victims are chosen."""
    dataset, job = items.dataset, review.job
    release = dataset.compose("facts.planned")
    has_ledger = bool(review.last) and not review.start_over
    parts = [
        (view, slices.rows_of(dataset, view.slice, release, items.on_sale))
        for view in views
        if view.slice
    ]
    judge = Judge.of(items, None, summary.waiting_rows, has_ledger=has_ledger)
    audit = judge.whole(View(dataset, job.name), release, parts)
    facts = planned_facts(items, views, release)
    planned = Planned(
        job.name,
        at=datetime.now(UTC),
        last_published=review.last.finished_at if review.last else None,
        holds=summary.holds,
        approval=summary.approval,
        options=_options(below, strategy, review.start_over),
        warnings=summary.warnings,
    )
    write_page(audit, facts, planned, path)
    if audit.verdict != "hidden":
        summary.warnings.append(
            f'The verdict on this plan is "{audit.verdict}". The page says why.'
        )


def _options(below: int | str | None, strategy: str | None, start_over: bool) -> list[str]:
    given = {"--below": below, "--strategy": strategy}
    options = [f"{name} {value}" for name, value in given.items() if value is not None]
    return options + ["--start-over"] * start_over
