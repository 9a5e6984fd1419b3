"""Bringing each partner's slice in line with the release, once that is verified and written."""

from dataclasses import replace
from functools import partial

from pgveil.catalogue.releases import ReleaseRecord, forget_view
from pgveil.dataset import slices
from pgveil.dataset.dataset import Dataset
from pgveil.release.change_log import ChangeLog
from pgveil.release.table import freeze, write_rows
from pgveil.release.view import View, views_of
from pgveil.slice import Slice
from pgveil.summary import PartnerEffect, Summary
lazy from pgveil.dataset.items import Items


def is_as_published(view: View) -> bool:
    """Whether the last run left this view, with a slice of the same definition."""
    record = view.record()
    if record is None or record.slice is None or view.slice is None:
        return record is not None and record.slice is view.slice
    same = replace(record.slice, members={}) == replace(view.slice, members={})
    return same and view.dataset.has(view.slice.table)


def count_slices(summary: Summary, items: Items, views: list[View]) -> None:
    """In a plan's transaction, once the victims are chosen."""
    dataset = items.dataset
    for view in views:
        if view.slice:
            rows = slices.rows_of(
                dataset, view.slice, dataset.compose("facts.planned"), items.on_sale
            )
            (count,) = dataset.row("slice.count", upcoming=rows)
            summary.partners.append(PartnerEffect(view.name, view.full_name(), count))


def write_slices(
    summary: Summary,
    items: Items,
    views: list[View],
    previous: ReleaseRecord | None,
    log: ChangeLog,
) -> None:
    for view in views:
        if view.slice:
            changes = _write(items, view, view.slice, previous, log.open(view))
            summary.partners.append(PartnerEffect(view.name, view.full_name(), None, *changes))
            if view.value("slice.is_empty"):
                summary.warnings.append(
                    f"{view.full_name()} is empty. Check its where and holding."
                )


def _write(
    items: Items, view: View, part: Slice, previous: ReleaseRecord | None, run: int | None
) -> tuple[int, int]:
    dataset, own, record = items.dataset, view.dataset, view.record()
    is_new, release = not own.has(own.release), dataset.field("release")
    old = own.field("release") if previous else None
    if previous and not previous.stale and record and record.slice and is_as_published(view):
        if moved := (part.items ^ record.slice.items) & items.on_sale:
            dataset.execute("slice.touch_holders", allowed=slices.private_list(moved))
        release, old = (one.field("release of tmp.touched") for one in (dataset, own))
    changes = write_rows(own, slices.rows_of(dataset, part, release, items.on_sale), old, run)
    if is_new and record:
        freeze(own)
    return changes


def switch_views(dataset: Dataset, views: list[View]) -> None:
    """Point the views at their tables, and drop the views and the slices that the job has lost."""
    wanted = {view.name: view for view in views}

    def switch(old: View) -> None:
        if new := wanted.get(old.name):
            new.define()
        else:
            old.execute("view.drop")
            forget_view(dataset.job, old.name)
        if old.slice:
            dataset.drop(old.slice.table)
        dataset.drop(old.dataset.changes, exactly=True)

    for old in views_of(dataset):
        if old.name not in wanted or wanted[old.name].dataset.release != old.dataset.release:
            dataset.job.session.retry_ddl("change the view", partial(switch, old))
