"""A run's steps from choosing the victims to writing the release."""

from dataclasses import replace

from pgveil.catalogue import effect, releases
from pgveil.catalogue.releases import ReleaseRecord
from pgveil.catalogue.runs import OpenRun
from pgveil.errors import HeldError
from pgveil.guarantees.holds import Review
from pgveil.release import partners
from pgveil.release.change_log import ChangeLog
from pgveil.release.delete_and_merge import delete_victims, merge
from pgveil.release.view import View, views_of
from pgveil.summary import Summary
lazy from pgveil.operations.planning import Planning


def is_current(last: ReleaseRecord, review: Review) -> bool:
    source = review.loaded.source
    then = last.source_digest, last.shape, last.policy_hash, last.products_digest
    now = source.digest, source.shape, review.policy_hash, review.products.digest
    return not (last.stale or review.loaded.is_full) and then == now and _has_same_views(review)


def _has_same_views(review: Review) -> bool:
    views = review.views()
    same_number = len(views) == len(views_of(review.loaded.dataset))
    return same_number and all(map(partners.is_as_published, views))


def publish(
    review: Review,
    previous: ReleaseRecord | None,
    summary: Summary,
    record: OpenRun,
    approve: str | None,
    log: ChangeLog,
) -> list[View]:
    dataset, source, clock = review.loaded.dataset, review.loaded.source, record.clock
    planning = Planning(review, previous, clock)
    decision = planning.decide(summary.strategy)
    codes = planning.adopt(decision, summary)
    if codes and str(approve).strip().lower() not in codes:
        unfit = ["The approval code that was given is not for these holds."] * bool(approve)
        raise HeldError(summary.holds, codes[0], summary.warnings + unfit)
    if previous is None:
        summary.warnings.insert(0, _new_ledger(summary.database, review.last))
    with clock.phase("delete"):
        staged = delete_victims(dataset)
    with clock.phase("verify"):
        reported = {one.pattern for one in decision.shortfalls if one.is_cut}
        supports = planning.recount.verify(staged, reported, has_ledger=bool(previous))
    summary.patterns = [
        replace(pattern, support_after=support)
        for pattern, support in zip(summary.patterns, supports, strict=True)
    ]
    with clock.phase("publish"):
        whole = [log.open(view) for view in planning.views if view.slice is None]
        changes = merge(dataset, record.id, next(iter(whole), None), has_ledger=bool(previous))
        totals = planning.keep_totals(decision)
        same_views = _has_same_views(review)
        partners.write_slices(summary, planning.items, planning.views, previous, log)
    by_view = [(one.inserted, one.removed) for one in summary.partners] or [changes]
    summary.inserted, summary.removed = map(sum, zip(*by_view, strict=True))
    releases.save_release(
        dataset.job,
        record.id,
        source,
        products_digest=review.products.digest,
        ledger_size=dataset.value("ledger.size"),
        effect=effect.as_json(summary) | totals,
        changes_since=log.since,
        recounted_at=planning.recounted_at,
    )
    same_input = previous and previous.source_digest == source.digest and not planning.change
    same_shape = review.last and review.last.shape == source.shape
    moved = any(changes) or summary.inserted or summary.removed
    is_same = same_input and same_shape and same_views and not moved and not summary.holds
    summary.outcome = "unchanged" if is_same else "published"
    return planning.views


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
